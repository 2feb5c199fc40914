//! The `.debug_options` files that XLA writes under `--xla_dump_to`.
//!
//! They hold only what is not at its default, and only the debug options, so they give no digest.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use whymiss_ingest::text::{Line, LineReader, Next, Reading, TriggerMatch};
use whymiss_limits as limits;
use whymiss_model::Artefact;
use whymiss_xla_proto::{FieldChange, read_debug_options_dump};

use super::reader::with_name;

#[derive(PartialEq)]
pub struct DebugOptions(pub BTreeMap<String, String>);

impl DebugOptions {
    pub fn changes(&self, later: &Self) -> Vec<FieldChange> {
        let names: BTreeSet<_> = self.0.keys().chain(later.0.keys()).collect();
        let change = |name: &String| {
            let [a, b] =
                [self, later].map(|it| it.0.get(name).map_or("its default", String::as_str));
            (a != b).then(|| FieldChange {
                path: format!("executable_build_options.debug_options.{name}"),
                name: name.clone(),
                a: Some(a.into()),
                b: Some(b.into()),
                only_in_one_schema: false,
                both_default: false,
            })
        };
        names.into_iter().filter_map(change).collect()
    }
}

impl Artefact for DebugOptions {
    fn description(&self) -> String {
        "XLA's debug options".into()
    }
}

/// Each unbroken stretch of such lines is one dump.
#[derive(Default)]
pub struct DebugOptionsReader {
    text: String,
    first_line: u64,
    depth: usize,
    reading: Reading,
}

impl LineReader for DebugOptionsReader {
    fn triggers(&self) -> &'static [&'static str] {
        &["xla_"]
    }

    fn can_skip(&self, found: &TriggerMatch) -> bool {
        let TriggerMatch { before, after, .. } = found;
        before.ends_with(['.', '_']) || !(after.starts_with(": ") || after.starts_with(" {"))
    }

    fn read(&mut self, line: &Line) -> Next {
        let text = with_name(line);
        let text = text.trim();
        let has_room = limits::STATEMENT_SIZE.check(self.text.len()).is_ok();
        if !has_room || self.depth == 0 && !is_field(text) {
            self.close();
            return Next::Trigger;
        }
        if self.text.is_empty() {
            self.first_line = line.number;
        }
        self.text.extend([text, "\n"]);
        self.depth += usize::from(text.ends_with('{'));
        self.depth = self.depth.saturating_sub(usize::from(text == "}"));
        Next::Line
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.close();
        self.reading
    }
}

impl DebugOptionsReader {
    fn close(&mut self) {
        self.depth = 0;
        let (text, line) = (std::mem::take(&mut self.text), self.first_line);
        let (dumps, faults) = (&mut self.reading.artefacts, &mut self.reading.faults);
        if text.is_empty() || limits::SETTINGS.check(dumps.len() + faults.len()).is_err() {
            return;
        }
        match read_debug_options_dump(&text) {
            Ok(options) => dumps.push(Rc::new(DebugOptions(options.into_iter().collect()))),
            Err(error) => faults.push(format!(
                "the debug options from line {line} are damaged: {error}"
            )),
        }
    }
}

/// Such as `xla_dump_to: "dump"`, or the line that opens a message.
fn is_field(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_value = |value: &str| value.starts_with(['"', '[']) || !value.contains(' ');
    let is_named = line.starts_with("xla_") || line.starts_with("legacy_command_buffer");
    is_named && (rest == " {" || rest.strip_prefix(": ").is_some_and(is_value))
}
