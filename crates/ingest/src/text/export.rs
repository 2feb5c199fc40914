//! The records of log services: a message, with a time and labels beside it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::clock::Time;
use super::names;
use super::prefix::Sender;

/// Stands for a line break inside a record of CSV or YAML.
pub const INNER_BREAK: char = '\x0b';
const MAX_SAMPLED: usize = 100;

/// Names of fields, best first, in lower case and without punctuation.
const MESSAGE: &[&str] = &[
    "textpayload",
    "message",
    "msg",
    "log",
    "line",
    "logmessage",
    "logentry",
    "raw",
    "event",
    "body",
    "text",
    "content",
];
const TIME: &[&str] = &[
    "timestamp",
    "time",
    "asctime",
    "ts",
    "date",
    "datetime",
    "timegenerated",
    "realtimetimestamp",
    "timeunixnano",
    "eventtime",
    "created",
];
const RANK: &[&str] = &["rank", "globalrank", "worldrank", "processindex", "procid"];
const HOST: &[&str] = &[
    "podname",
    "pod",
    "logstreamname",
    "logstream",
    "taskname",
    "workerid",
    "worker",
    "instanceid",
    "hostname",
    "host",
    "nodename",
    "containerid",
];
const PID: &[&str] = &["pid", "process"];

pub struct ExportedLine {
    pub message: String,
    pub time: Option<Time>,
    pub sender: Sender,
}

/// A record's values, each under the last part of its name.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn add(&mut self, name: &str, value: String) {
        self.0.push((plain_name(name), value));
    }

    fn get(&self, names: &[&str]) -> Option<&str> {
        let named = |name: &&str| self.0.iter().find(|(key, v)| key == name && !v.is_empty());
        Some(&names.iter().find_map(named)?.1)
    }

    /// The message is in `field`, or in one that is named as messages are, or else looks like one.
    pub fn into_record(self, field: Option<&str>) -> Option<ExportedLine> {
        let has = |name: &&str| self.0.iter().any(|(key, _)| key == name);
        let is_line = |text: &str| {
            spaces_of_text(text) > 2 && (names::starts_record(text) || text.contains('\n'))
        };
        let message = match field.filter(has) {
            Some(field) => self.get(&[field]).unwrap_or_default(),
            None if MESSAGE.iter().any(has) => self.get(MESSAGE).unwrap_or_default(),
            None => &self.0.iter().find(|(_, value)| is_line(value))?.1,
        };
        let process: Vec<&str> = [HOST, PID].iter().filter_map(|n| self.get(n)).collect();
        Some(ExportedLine {
            message: message.replace(INNER_BREAK, "\n"),
            time: self.get(TIME).and_then(Time::parse),
            sender: Sender {
                rank: self.get(RANK).and_then(|rank| rank.parse().ok()),
                process: (!process.is_empty()).then(|| process.join(" ")),
                host: self.get(HOST).map(str::to_owned),
                file: None,
                time: self.get(TIME).map(str::to_owned),
            },
        })
    }
}

/// How much a value looks like a line of text. A list of flags does not.
pub fn spaces_of_text(value: &str) -> usize {
    let spaces = value.trim().matches(' ').count();
    if value.starts_with("--") { 0 } else { spaces }
}

/// The field that has most of the text in the first records, if no usual name is close behind.
pub fn message_field(start: &str) -> Option<String> {
    let records = start.lines().take(20 * MAX_SAMPLED).filter_map(fields_of);
    let records = Vec::from_iter(records.filter(|it| it.0.len() > 1).take(MAX_SAMPLED));
    let mut spaces = BTreeMap::<&str, usize>::new();
    for (name, value) in records.iter().flat_map(|it| &it.0) {
        let weight = match MESSAGE.contains(&name.as_str()) {
            true => 2,
            false => usize::from(!TIME.contains(&name.as_str())),
        };
        *spaces.entry(name).or_default() += weight * spaces_of_text(value);
    }
    let (name, most) = spaces.into_iter().max_by_key(|it| it.1)?;
    (records.len() > 1 && most >= 2 * records.len()).then(|| name.to_owned())
}

fn plain_name(name: &str) -> String {
    let last = name.rsplit('.').next().unwrap_or(name);
    let letters = last.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

pub fn names_message(name: &str) -> bool {
    MESSAGE.contains(&plain_name(name).as_str())
}

/// A record of JSON or logfmt, or one line of an export or a notebook among other text.
pub fn record(line: &str, message_field: Option<&str>) -> Option<ExportedLine> {
    let mut outer = fields_of(line)?.into_record(message_field)?;
    // A program that logs records has them wrapped in the collector's.
    let inner = fields_of(&outer.message).filter(|it| it.0.len() > 1);
    if let Some(inner) = inner.and_then(|it| it.into_record(None)) {
        outer.message = inner.message;
        outer.sender.take_from(inner.sender);
    }
    Some(outer)
}

fn fields_of(line: &str) -> Option<Fields> {
    let line = line.trim().trim_matches(',');
    let mut fields = Fields::default();
    if line.starts_with('{') && line.ends_with('}') {
        flatten("", serde_json::from_str(line).ok()?, &mut fields);
    } else if line.starts_with('"') && line.ends_with('"') {
        let (first, rest) = leading_string(line)?;
        match rest.trim_start().strip_prefix(':') {
            Some(value) => fields.add(&first, serde_json::from_str(value).ok()?),
            None if rest.is_empty() => fields.add("message", first),
            None => {}
        }
    } else {
        return logfmt_fields(line);
    }
    Some(fields)
}

/// `time=… level=debug msg="…"`. Variables are in capitals, and so are no record.
fn logfmt_fields(mut rest: &str) -> Option<Fields> {
    let (mut fields, mut has_quotes) = (Fields::default(), false);
    while !rest.is_empty() {
        let (name, after) = names::leading_word(rest);
        let is_name = name.starts_with(|c: char| c.is_lowercase() || c == '@');
        let text = after.strip_prefix('=').filter(|_| is_name)?;
        has_quotes |= text.starts_with('"');
        let (value, after) = match text.split_once(' ').unwrap_or((text, "")) {
            _ if text.starts_with('"') => leading_string(text)?,
            (word, after) => (word.to_owned(), after),
        };
        fields.add(name, value);
        rest = after.trim_start();
    }
    (fields.0.len() > 1 && (has_quotes || fields.get(TIME).is_some())).then_some(fields)
}

/// The JSON string that the text starts with, and the rest.
fn leading_string(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    Some((strings.next()?.ok()?, &text[strings.byte_offset()..]))
}

/// The parser's own limit on nesting bounds the recursion.
fn flatten(name: &str, value: Value, fields: &mut Fields) {
    match value {
        Value::String(text) => fields.add(name, text),
        Value::Number(number) if !names_message(name) => fields.add(name, number.to_string()),
        Value::Object(members) => {
            for (name, value) in members {
                flatten(&name, value, fields);
            }
        }
        Value::Array(lines) if names_message(name) => {
            let lines = lines.iter().filter_map(Value::as_str);
            fields.add(name, lines.map(|it| it.trim_end_matches('\n')).join("\n"));
        }
        _ => {}
    }
}

pub fn yaml_record(document: &str) -> Option<ExportedLine> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines = document.trim_end().split(INNER_BREAK);
    let mut lines = lines.map(str::trim_end).peekable();
    let mut fields = Fields::default();
    while let Some(line) = lines.next() {
        let Some((name, first)) = line.split_once(": ") else {
            continue;
        };
        let is_inside = |next: &&str| next.is_empty() || indent(next) > indent(line);
        let rest = lines.peeking_take_while(is_inside);
        let value = match first.starts_with('|') {
            true => rest.filter_map(|it| it.get(indent(line) + 2..)).join("\n"),
            false => yaml_scalar(first, rest.map(str::trim_start)),
        };
        fields.add(name, value);
    }
    fields.into_record(None)
}

fn yaml_scalar<'a>(first: &str, rest: impl Iterator<Item = &'a str>) -> String {
    let mut text = first.to_owned();
    for more in rest {
        if more.is_empty() {
            text.push('\n');
        } else if first.starts_with('"') && text.ends_with('\\') {
            text.pop();
        } else if !text.ends_with('\n') {
            text.push(' ');
        }
        text.push_str(more);
    }
    match text.strip_prefix('\'').and_then(|t| t.strip_suffix('\'')) {
        Some(quoted) => quoted.replace("''", "'"),
        None if text.starts_with('"') => {
            let json = text.replace("\\ ", " ").replace("\\e", "\\u001b");
            serde_json::from_str(&json).unwrap_or(text)
        }
        None => text,
    }
}
