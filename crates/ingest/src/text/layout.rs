//! How a file is divided into records, and the edit that puts each on a line of its own.

use memchr::memmem;
use quoted_printable::ParseMode;

use super::export::{self, ExportedLine, INNER_BREAK};
use super::json_framing::JsonFraming;
use super::table::Table;
use super::unwrapping::{MAX_JOINED_LENGTH, Unwrapper};

pub struct Layout {
    pub framing: Framing,
    /// The field that holds the message in this file's JSON or logfmt records.
    message_field: Option<String>,
    /// The start of the line that the last chunk ended in, for a framing that takes whole lines.
    unfinished: Vec<u8>,
}

pub enum Framing {
    /// Plain text, or one record a line.
    Lines,
    Json(JsonFraming),
    Table(Table),
    /// Documents between `---` lines, as `gcloud logging read` prints them.
    Yaml,
    /// A saved mail.
    QuotedPrintable,
    Wrapped(Unwrapper),
}

impl Layout {
    /// Judges by the start of a file, and reframes that.
    pub fn of(start: &mut Vec<u8>, is_last: bool) -> Self {
        let holds = |text: &str| memmem::find(start, text.as_bytes()).is_some();
        let framing = if let Some(json) = JsonFraming::of(start) {
            Framing::Json(json)
        } else if let Some(table) = Table::of(start) {
            Framing::Table(table)
        } else if start.starts_with(b"---") && holds("\nlogName: ") {
            Framing::Yaml
        } else if holds("ransfer-Encoding: quoted-printable") {
            Framing::QuotedPrintable
        } else {
            Unwrapper::of(start).map_or(Framing::Lines, Framing::Wrapped)
        };
        let mut layout = Self {
            framing,
            message_field: None,
            unfinished: Vec::new(),
        };
        layout.reframe(start, 0, is_last);
        layout.message_field = export::message_field(&String::from_utf8_lossy(start));
        layout
    }

    /// Edits the bytes that were added to the buffer at `from`.
    pub fn reframe(&mut self, buffer: &mut Vec<u8>, from: usize, is_last: bool) {
        let mut whole_lines = || {
            let held = &mut self.unfinished;
            held.extend(buffer.drain(from..));
            let is_all = is_last || held.len() > 2 * MAX_JOINED_LENGTH;
            let end = memchr::memrchr(b'\n', held).map_or(0, |at| at + 1);
            Vec::from_iter(held.drain(..if is_all { held.len() } else { end }))
        };
        match &mut self.framing {
            Framing::Lines => {}
            Framing::Json(json) => json.reframe(buffer, from),
            Framing::Table(table) => table.reframe(&buffer.split_off(from), buffer),
            Framing::Yaml => reframe_yaml(buffer, from),
            Framing::QuotedPrintable => {
                let decoded = quoted_printable::decode(whole_lines(), ParseMode::Robust);
                buffer.extend(decoded.unwrap_or_default());
            }
            Framing::Wrapped(unwrapper) => unwrapper.reframe(&whole_lines(), buffer, is_last),
        }
    }

    /// `None` if the line is no record of an export.
    pub fn record(&self, line: &str) -> Option<ExportedLine> {
        match &self.framing {
            Framing::Table(table) => table.record(line),
            Framing::Yaml => export::yaml_record(line),
            _ => export::record(line, self.message_field.as_deref()),
        }
    }
}

fn reframe_yaml(buffer: &mut [u8], from: usize) {
    let mut at = from;
    while let Some(plain) = memchr::memchr(b'\n', &buffer[at..]) {
        at += plain;
        let line = buffer[..at].strip_suffix(b"\r").unwrap_or(&buffer[..at]);
        let before_rule = line.strip_suffix(b"---");
        if !before_rule.is_some_and(|before| before.ends_with(&[INNER_BREAK as u8])) {
            buffer[at] = INNER_BREAK as u8;
        }
        at += 1;
    }
}
