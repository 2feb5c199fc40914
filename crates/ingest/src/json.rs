//! JSON documents, as opposed to logs that were exported as JSON.

use std::io::{BufReader, Read};
use std::ops::Range;

use itertools::Itertools;
use json_comments::StripComments;
use serde::de::DeserializeOwned;
use serde_json::Value;
use whymiss_limits as limits;

use crate::format::{JsonFormat, Readers, Recognition};
use crate::store::Store;

/// How often the strings of a document may be in memory, once a lookup and a report have them.
pub const MAX_COPIES: usize = 3;

/// Whether an object comes first, comments aside.
pub fn may_be_document(head: &[u8]) -> bool {
    let bytes = BufReader::new(StripComments::new(head)).bytes();
    let mut bytes = bytes.map_while(Result::ok);
    bytes.find(|it| !it.is_ascii_whitespace()) == Some(b'{')
}

/// The blocks of Markdown code that start with an object, fences included.
pub fn fenced_objects(text: &[u8]) -> Vec<(Range<usize>, &[u8])> {
    let is_at_start = |&at: &usize| at == 0 || text[at - 1] == b'\n';
    let fences = memchr::memmem::find_iter(text, b"```").filter(is_at_start);
    let blocks = fences.tuples().filter_map(|(opening, closing)| {
        let code = &text[opening + memchr::memchr(b'\n', &text[opening..])?..closing];
        may_be_document(code).then_some((opening..closing + 3, code))
    });
    blocks.collect()
}

/// `None` if the text is none of our formats, and should be read line by line.
pub fn recognise(readers: &Readers, store: &mut Store, text: &[u8]) -> Option<Recognition> {
    if let Err(exceeded) = limits::check_json(text) {
        return has_known_key(readers, text).then(|| Err(exceeded.to_string()));
    }
    let recognition = store.recognise("JSON", text.to_vec(), |text| {
        let value = serde_json::from_slice(text).or_else(|error| match error.is_eof() {
            true => Err(error),
            false => serde_json::from_reader(BufReader::new(StripComments::new(&text[..]))),
        });
        let fault = |error| is_ours(readers, text).then(|| syntax_fault(text, &error));
        let value = in_lower_case(value.map_err(fault)?);
        let format = formats(readers).find(|format| (format.matches)(&value));
        let JsonFormat { name, read, .. } = format.ok_or(None)?;
        read(&value).map_err(|fault| Some(format!("invalid {name}: {fault}")))
    });
    recognition.map_or_else(|fault| fault.map(Err), |artefact| Some(Ok(artefact)))
}

/// Deserializes with errors that name the JSON path.
pub fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let path = if path == "." { "" } else { &path };
        fault_at(path, error.inner())
    })
}

pub fn fault_at(path: &str, fault: impl ToString) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    let fault = whymiss_model::words::shorten(&fault.to_string(), 300);
    format!("at ${dot}{path}: {fault}")
}

fn formats(readers: &Readers) -> impl Iterator<Item = &'static JsonFormat> {
    readers.formats.iter().flat_map(|it| it.json)
}

/// People type `JAX`. No format tells its fields, or the names among their values, apart by case.
/// Apple's platform alone is named in capitals.
fn in_lower_case(value: Value) -> Value {
    const NAMED: [&str; 4] = ["framework", "platform", "compression", "ignore_callbacks"];
    let Value::Object(fields) = value else {
        return value;
    };
    let lowered = |(key, value): (String, Value)| match (key.to_lowercase(), value) {
        (key, Value::String(name)) if NAMED.contains(&&*key) && name != "METAL" => {
            (key, name.to_lowercase().into())
        }
        other => other,
    };
    fields.into_iter().map(lowered).collect()
}

/// Whether broken JSON begins like one of our formats. A log may have a whole value first.
pub fn is_ours(readers: &Readers, text: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<Value>();
    if limits::check_json(text).is_ok()
        && let Some(Ok(first)) = values.next()
    {
        let (value, rest) = text.split_at(values.byte_offset());
        let is_log = rest.trim_ascii().contains(&b'\n') && !value.trim_ascii().contains(&b'\n');
        return !is_log && formats(readers).any(|format| (format.matches)(&first));
    }
    has_known_key(readers, text)
}

fn has_known_key(readers: &Readers, text: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&text[..text.len().min(4096)]);
    let mut known_keys = formats(readers).flat_map(|format| format.known_keys);
    known_keys.any(|key| head.contains(&format!("\"{key}\"")))
}

fn syntax_fault(text: &[u8], error: &serde_json::Error) -> String {
    if error.is_eof() {
        return format!("the JSON is cut short at byte {}: {error}", text.len());
    }
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let earlier = lines.take(error.line().saturating_sub(1));
    let offset = earlier.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
    format!("invalid JSON at byte {offset}: {error}")
}
