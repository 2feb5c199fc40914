//! Checks a topology that the user has typed. A file may hold keys that whymiss ignores, but in an
//! edit such a key is a slip.

use std::collections::HashSet;

use lazy_regex::{Captures, regex, regex_replace_all};
use serde_json::Value;

use crate::files::topology::{Device, Topology, TopologyFile};

const KEYS: &str = "platform, platform_version, runtime_type, devices, has_description, \
                    serialized, fingerprint, all_devices, cpu";
const DEVICE_KEYS: &str = "id, kind, process_index";
const CPU_KEYS: &str = "triple, model, features";

pub fn parse(text: &str, before: Option<&Topology>) -> Result<Topology, String> {
    if text.trim().is_empty() {
        return Err("it is empty, and a run always has devices. Restore it to start again".into());
    }
    whymiss_limits::check_json(text.as_bytes()).map_err(|exceeded| exceeded.to_string())?;
    let value: Value = serde_json::from_str(text).map_err(in_plain_words)?;
    if let Some((key, known)) = unknown_key(&value, KEYS) {
        let key = format!("\"{key}\"");
        let line = 1 + text.lines().position(|it| it.contains(&key)).unwrap_or(0);
        let fault = format!("line {line}: there is no key {key} here, only {known}");
        return Err(fault);
    }
    let file: TopologyFile = serde_json::from_str(text).map_err(in_plain_words)?;
    let edited = Topology::of_file(file)?;
    impossibility(&edited, before).map_or(Ok(edited), Err)
}

fn in_plain_words(error: serde_json::Error) -> String {
    let text = error.to_string();
    let message = text.rsplit_once(" at line ").map_or(&*text, |it| it.0);
    let message = regex_replace_all!("invalid (?:type|value): ", message, "found ")
        .replace("EOF while parsing", "the text ends in the middle of")
        .replace("trailing comma", "nothing follows the comma")
        .replace(
            "trailing characters",
            "there is more after the closing brace",
        )
        .replace(
            "key must be a string",
            "a name in double quotes must come here",
        )
        .replace("expected value", "a value must come here")
        .replace("expected ident", "text must be in double quotes")
        .replace("missing field", "this object lacks");
    let expected =
        regex!("expected (i64|i32|a string|a sequence|struct (?:TopologyFile|Device|Cpu))");
    let message = expected.replace_all(&message, |found: &Captures| match &found[1] {
        "i64" | "i32" => "but a whole number is needed",
        "a string" => "but text in double quotes is needed",
        "a sequence" => "but a list in square brackets is needed",
        _ => "but an object in braces is needed",
    });
    format!("line {}: {message}", error.line())
}

fn unknown_key<'a>(value: &'a Value, known: &'a str) -> Option<(&'a str, &'a str)> {
    match value {
        Value::Array(items) => items.iter().find_map(|it| unknown_key(it, known)),
        Value::Object(fields) => fields.iter().find_map(|(key, value)| match key.as_str() {
            key if !known.split(", ").any(|it| it == key) => Some((key, known)),
            "cpu" => unknown_key(value, CPU_KEYS),
            _ => unknown_key(value, DEVICE_KEYS),
        }),
        _ => None,
    }
}

fn impossibility(edited: &Topology, before: Option<&Topology>) -> Option<String> {
    let place = |it: &Device| (it.id, it.process_index);
    let used = Vec::from_iter(edited.devices.iter().map(place));
    let all = Vec::from_iter(edited.cpu_devices().map(|it| place(&it)));
    if used.is_empty() && before.is_some_and(|it| !it.devices.is_empty()) {
        return Some("\"devices\" is empty, and a program runs on at least one".into());
    }
    for devices in [&used, &all] {
        let mut ids = HashSet::new();
        let is_impossible = |&&(id, process): &&_| id < 0 || process < 0 || !ids.insert(id);
        if let Some((id, process)) = devices.iter().find(is_impossible) {
            let rule = "ids are all different, and no number is negative";
            return Some(format!(
                "device {id} of process {process} cannot exist: {rule}"
            ));
        }
    }
    // In a job of several processes, a recorded program also uses devices that are not listed.
    let is_new = |it: &&Device| {
        before.is_none_or(|before| !before.devices.contains(it) || before.process_count() == 1)
    };
    let is_missing = |it: &&Device| !all.contains(&place(it)) || !["cpu", ""].contains(&&*it.kind);
    let missing = edited.devices.iter().filter(is_new).find(is_missing);
    // A back end's own description has no ids to go by, once there are several processes.
    let has_ids = edited.serialized.is_none() || edited.process_count() == 1;
    let device = missing.filter(|_| edited.cpu.is_some() && has_ids)?;
    Some(format!(
        "the program's device {} ({}, process {}) is not among \"all_devices\"",
        device.id, device.kind, device.process_index
    ))
}
