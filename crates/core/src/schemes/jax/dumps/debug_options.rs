//! The `.debug_options` files that XLA writes under `--xla_dump_to`.
//!
//! They hold only what is not at its default, and only the debug options, so they give no digest.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use whymiss_limits as limits;
use whymiss_report::{Entry, Finding, Lookup, Row, Section};
use whymiss_xla_proto::{FieldChange, read_debug_options_dump};

use super::option_changes::{hashing, option_changes_table, option_findings};
use super::reader::with_name;
use crate::ingest::text::{Line, LineReader, Next, Reading, Sighting};
use crate::model::{
    Artefact, Artefacts, Assembly, Detail, Exhibit, Inspected, Located, Run, RunKind,
};
use crate::schemes::jax::explain::CAPTURE_COMMAND;
use crate::schemes::jax::{FRAMEWORK, entry};
use crate::words;

#[derive(PartialEq)]
struct DebugOptions(BTreeMap<String, String>);

/// Beside other lookups the dumps are only shown. Alone, each is a lookup, so two can be compared.
pub(crate) fn explain(artefacts: &Artefacts, assembly: &mut Assembly) {
    let mut files: Vec<_> = artefacts.of::<DebugOptions>().collect();
    // Other files of XLA's dump repeat the options.
    let is_named = |file: &Located<_>| file.path.ends_with(".debug_options");
    if files.iter().any(is_named) {
        files.retain(is_named);
    }
    let Some(first) = files.first() else { return };
    if assembly.runs.is_empty() {
        assembly.runs.push(Run {
            name: first.folder().to_owned(),
            kind: RunKind::Store,
            origin: first.folder().to_owned(),
            lookups: files.iter().map(inspect).collect(),
        });
    }
    assembly
        .exhibits
        .push(Exhibit::new("XLA's debug options", move || {
            // The modules of one run mostly have the same options.
            let distinct = files.chunk_by(|a, b| a.artefact == b.artefact);
            distinct
                .map(|alike| alike[0].table(&words::list(alike.iter().map(Located::file_name), 2)))
                .collect()
        }));
}

fn inspect(file: &Located<DebugOptions>) -> Inspected {
    // As in `module_0003.jit_step.debug_options`.
    let name = file.file_name().strip_suffix(".debug_options");
    let module = name.and_then(|name| name.strip_prefix("module_")?.split('.').nth(1));
    let options = Entry {
        name: entry::OPTIONS.into(),
        summary: Some(words::count(file.0.len(), "debug option")),
        note: Some("XLA dumps only a part of the options, so they give no digest.".into()),
        ..Entry::default()
    };
    let lookup = Lookup {
        framework: FRAMEWORK.into(),
        module: module.map(str::to_owned),
        entries: vec![options],
        ..Lookup::default()
    };
    Inspected {
        lookup,
        findings: Vec::new(),
        detail: file.artefact.clone(),
    }
}

impl DebugOptions {
    fn table(&self, title: &str) -> Section {
        let rows = self
            .0
            .iter()
            .map(|(name, value)| Row::new([name, value, &hashing(name)]));
        Section::table(title, &["Field", "Value", "In JAX's key"], rows.collect())
    }

    fn changes(&self, later: &Inspected) -> Option<Vec<FieldChange>> {
        let later = later.detail_as::<Self>()?;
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
        Some(names.into_iter().filter_map(change).collect())
    }
}

impl Artefact for DebugOptions {
    fn description(&self) -> String {
        "XLA's debug options".into()
    }
}

impl Detail for DebugOptions {
    fn sections(&self, _: &str) -> Vec<Section> {
        vec![self.table("Not at their defaults")]
    }

    fn sections_against(&self, later: &Inspected, name: &str) -> Vec<Section> {
        match self.changes(later) {
            Some(changes) => vec![option_changes_table(&changes)],
            None => self.sections(name),
        }
    }

    fn hashed_bytes(&self, _: &str) -> Option<Rc<Vec<u8>>> {
        None
    }

    fn explain(&self, _: &Inspected, b: &Inspected, _: &[String]) -> Vec<Finding> {
        option_findings(self.changes(b).unwrap_or_default(), false)
    }

    fn collection_command(&self) -> String {
        CAPTURE_COMMAND.into()
    }
}

/// Each unbroken stretch of such lines is one dump.
#[derive(Default)]
pub(crate) struct DebugOptionsReader {
    text: String,
    first_line: u64,
    depth: usize,
    reading: Reading,
}

impl LineReader for DebugOptionsReader {
    fn triggers(&self) -> &'static [&'static str] {
        &["xla_"]
    }

    fn is_false_alarm(&self, sighting: &Sighting) -> bool {
        let Sighting { before, after, .. } = sighting;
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
        self.depth = (self.depth + usize::from(text.ends_with('{')))
            .saturating_sub(usize::from(text == "}"));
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
        let text = std::mem::take(&mut self.text);
        let so_far = self.reading.artefacts.len() + self.reading.faults.len();
        if text.is_empty() || limits::SETTINGS.check(so_far).is_err() {
            return;
        }
        match read_debug_options_dump(&text) {
            Ok(options) => self
                .reading
                .artefacts
                .push(Rc::new(DebugOptions(options.into_iter().collect()))),
            Err(error) => {
                let fault = format!(
                    "the debug options from line {} are damaged: {error}",
                    self.first_line
                );
                self.reading.faults.push(fault);
            }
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
