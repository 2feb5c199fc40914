//! Checks a topology that the user has typed. A file may hold keys that whymiss ignores, but in an
//! edit such a key is a slip.

use serde_json::Value;

use crate::files::topology::Topology;

const KEYS: &[&str] = &[
    "platform",
    "platform_version",
    "runtime_type",
    "devices",
    "has_description",
    "serialized",
    "fingerprint",
    "all_devices",
    "cpu",
];
const DEVICE_KEYS: &[&str] = &["id", "kind", "process_index"];
const CPU_KEYS: &[&str] = &["triple", "model", "features"];
/// The parser's words, and the user's.
const PLAINER: &[(&str, &str)] = &[
    ("EOF while parsing", "the text ends in the middle of"),
    ("trailing comma", "nothing follows the comma"),
    (
        "trailing characters",
        "there is more after the closing brace",
    ),
    (
        "key must be a string",
        "a name in double quotes must come here",
    ),
    ("expected value", "a value must come here"),
    ("expected ident", "text must be in double quotes"),
    ("invalid type: ", "found "),
    ("invalid value: ", "found "),
    ("expected i64", "but a whole number is needed"),
    ("expected i32", "but a whole number is needed"),
    ("expected a string", "but text in double quotes is needed"),
    (
        "expected a sequence",
        "but a list in square brackets is needed",
    ),
    (
        "expected struct TopologyFile",
        "but an object in braces is needed",
    ),
    (
        "expected struct Device",
        "but an object in braces is needed",
    ),
    ("expected struct Cpu", "but an object in braces is needed"),
    ("missing field", "this object lacks"),
];

pub fn parse(text: &str, before: Option<&Topology>) -> Result<Topology, String> {
    if text.trim().is_empty() {
        return Err("it is empty, and a run always has devices. Restore it to start again".into());
    }
    whymiss_limits::check_json(text.as_bytes()).map_err(|exceeded| exceeded.to_string())?;
    let value: Value = serde_json::from_str(text).map_err(in_plain_words)?;
    if let Some((key, known)) = unknown_key(&value, KEYS) {
        let line = text
            .lines()
            .position(|it| it.contains(&format!("\"{key}\"")))
            .unwrap_or(0)
            + 1;
        return Err(format!(
            "line {line}: there is no key \"{key}\" here, only {}",
            known.join(", ")
        ));
    }
    serde_json::from_str::<crate::files::topology::TopologyFile>(text).map_err(in_plain_words)?;
    let edited = Topology::parse(text)?;
    impossibility(&edited, before).map_or(Ok(edited), Err)
}

fn in_plain_words(error: serde_json::Error) -> String {
    let text = error.to_string();
    let message = text
        .rsplit_once(" at line ")
        .map_or(&*text, |it| it.0)
        .to_owned();
    let message = PLAINER
        .iter()
        .fold(message, |text, (theirs, ours)| text.replace(theirs, ours));
    format!("line {}: {message}", error.line())
}

fn unknown_key<'a>(
    value: &'a Value,
    known: &'static [&'static str],
) -> Option<(&'a str, &'static [&'static str])> {
    match value {
        Value::Array(items) => items.iter().find_map(|it| unknown_key(it, known)),
        Value::Object(fields) => fields.iter().find_map(|(key, value)| match key.as_str() {
            _ if !known.contains(&key.as_str()) => Some((key.as_str(), known)),
            "cpu" => unknown_key(value, CPU_KEYS),
            _ => unknown_key(value, DEVICE_KEYS),
        }),
        _ => None,
    }
}

fn impossibility(edited: &Topology, before: Option<&Topology>) -> Option<String> {
    let used: Vec<_> = edited
        .devices
        .iter()
        .map(|it| (it.id, it.process_index))
        .collect();
    let all = Vec::from_iter(edited.cpu_devices().map(|it| (it.id, it.process_index)));
    if used.is_empty() && before.is_some_and(|it| !it.devices.is_empty()) {
        return Some("\"devices\" is empty, and a program runs on at least one".into());
    }
    for devices in [&used, &all] {
        let mut ids = std::collections::HashSet::new();
        if let Some((id, process)) = devices
            .iter()
            .find(|(id, process)| *id < 0 || *process < 0 || !ids.insert(*id))
        {
            return Some(format!(
                "device {id} of process {process} cannot exist: ids are all different, and no number is negative"
            ));
        }
    }
    // In a job of several processes, a recorded program also uses devices that are not listed.
    let is_new = |it: &&crate::files::topology::Device| {
        before.is_none_or(|before| !before.devices.contains(it) || before.process_count() == 1)
    };
    let missing =
        edited.devices.iter().filter(is_new).find(|it| {
            !all.contains(&(it.id, it.process_index)) || !["cpu", ""].contains(&&*it.kind)
        });
    // A back end's own description has no ids to go by, once there are several processes.
    let has_ids = edited.serialized.is_none() || edited.process_count() == 1;
    let device = missing.filter(|_| edited.cpu.is_some() && has_ids)?;
    Some(format!(
        "the program's device {} ({}, process {}) is not among \"all_devices\"",
        device.id, device.kind, device.process_index
    ))
}
