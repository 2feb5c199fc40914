//! The graph executor's verbose log, and the analysis that `PT_XLA_DEBUG` prints.

use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::sync::LazyLock;

use indexmap::IndexMap;
use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};
use whymiss_model::{Artefact, Start};

use super::stack::{COST_OF_A_LOOKUP, add_frame, after, graph_name};
use crate::prelude::*;

#[derive(Clone, Copy)]
enum Kind {
    Analysis(Outcome),
    LoadFailed,
    LiveTensors,
    Syncing,
    Tensors,
    Key,
    Compiling,
    Executing,
    Found,
}

#[rustfmt::skip]
static GRAMMAR: LazyLock<Grammar<Phrase<Kind>>> = LazyLock::new(|| Grammar::new(&[
    (Kind::Analysis(Outcome::Miss), "[Compilation Analysis: ]{text}"),
    (Kind::Analysis(Outcome::Hit), "[Execution Analysis: ]{text}"),
    (Kind::LoadFailed, "[Failed to deserialize executable]{error}"),
    (Kind::LiveTensors, "[ live tensors: devices=]"),
    (Kind::Syncing, "[Trying to sync the value of ]"),
    (Kind::Tensors, "Tensors[ graph hash ]{hash}"),
    (Kind::Key, "Parameter sequence[ graph hash ]{hash}"),
    (Kind::Compiling, "Compiling IR[ graph hash ]{hash}"),
    (Kind::Executing, "IR[ graph hash ]{hash}"),
    (Kind::Found, "[TensorsGraphSize=]"),
]));

/// A process has two prefixes, but `_get_graph_hash` may print any number of other hashes.
const MAX_LONE_HASHES: usize = 32;

/// What one process printed.
#[derive(Default)]
pub struct Log {
    pub rank: Option<u32>,
    pub records: IndexMap<u128, Graph>,
    pub lone_hashes: Vec<LoneHash>,
    /// A failure to load that no key followed.
    pub load_error: Option<String>,
    pub has_executor_lines: bool,
    pub is_spmd: bool,
    pub start: Option<Start>,
}

/// A "Tensors graph hash" that no key followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LoneHash {
    pub value: u128,
    /// Whether it came from a step with nothing pending, and so is the bare prefix.
    pub is_step: bool,
}

impl Artefact for Log {
    fn description(&self) -> String {
        "PyTorch/XLA log".into()
    }

    fn is_log(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct LogReader {
    processes: BTreeMap<Option<u32>, ProcessReader>,
    record_count: usize,
}

#[derive(Default)]
struct ProcessReader {
    log: Log,
    /// Whether the sync under way takes every live tensor, as a step does.
    is_step: bool,
    tensors: Option<LoneHash>,
    /// The last key that was named.
    current: Option<u128>,
    /// The same, but only for the frames of the first analysis of a key.
    analysed: Option<u128>,
    graph_name: Option<String>,
    trigger: Option<String>,
    awaits_trigger: bool,
    compiling_since: Option<f64>,
    clock: clock::Steady,
}

impl LineReader for LogReader {
    fn triggers(&self) -> &'static [&'static str] {
        &GRAMMAR.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        if let Some((kind, [rest])) = GRAMMAR.read(line.text) {
            let process = self.processes.entry(line.rank).or_default();
            let before = process.log.records.len();
            let start = || clock::start(clock::within(line.text)?, clock::year_within(line.text));
            process.log.start = process.log.start.or_else(start);
            process.read(kind, rest.strip_prefix(' ').unwrap_or(&rest), line.text);
            self.record_count += process.log.records.len() - before;
        }
        Next::Trigger
    }

    fn kept(&self) -> usize {
        (self.processes.len() + self.record_count) * COST_OF_A_LOOKUP
    }

    fn finish(self: Box<Self>) -> Reading {
        let processes = self.processes.into_iter();
        let logs = processes.map(|(rank, reader)| Log { rank, ..reader.log });
        let has_content = |log: &Log| {
            !log.records.is_empty() || !log.lone_hashes.is_empty() || log.load_error.is_some()
        };
        super::reading(logs.filter(has_content), Vec::new())
    }
}

impl ProcessReader {
    fn read(&mut self, kind: Kind, rest: &str, line: &str) -> Option<()> {
        match kind {
            Kind::Analysis(outcome) => return self.read_analysis(rest, outcome),
            Kind::LoadFailed => {
                self.log.load_error = Some(words::shorten(rest.trim_start_matches([':', ' ']), 300))
            }
            Kind::LiveTensors | Kind::Syncing => {
                self.keep_lone_hash();
                self.is_step |= matches!(kind, Kind::LiveTensors);
            }
            Kind::Tensors => {
                self.keep_lone_hash();
                self.log.is_spmd |= rest.contains("on device SPMD");
                let (value, is_step) = (mixer::leading_hex(rest)?, take(&mut self.is_step));
                self.tensors = Some(LoneHash { value, is_step });
            }
            Kind::Key => {
                let tensors = self.tensors.take();
                let record = self.record(mixer::leading_hex(rest)?, Outcome::Unknown);
                record.tensors = record.tensors.or(tensors.map(|it| it.value));
                if tensors.is_some_and(|it| it.is_step) {
                    record.force = Some(true);
                }
            }
            Kind::Compiling => {
                let key = mixer::leading_hex(rest)?;
                let now = clock::within(line).map(|it| self.clock.next(it));
                let since = replace(&mut self.compiling_since, now);
                let record = self.record(key, Outcome::Miss);
                if let (Some(since), Some(now), true) = (since, now, line.contains("done!")) {
                    record.compile_seconds = (now >= since).then_some(now - since);
                }
            }
            Kind::Executing => {
                // Execution is asynchronous, so this need not be the current key.
                let current = self.current;
                self.record(mixer::leading_hex(rest)?, Outcome::Hit);
                self.current = current;
            }
            Kind::Found => _ = self.record(self.current?, Outcome::Hit),
        }
        self.log.has_executor_lines |=
            !matches!(kind, Kind::LoadFailed | Kind::LiveTensors | Kind::Syncing);
        Some(())
    }

    fn read_analysis(&mut self, text: &str, outcome: Outcome) -> Option<()> {
        let is_heading = text.trim_end().ends_with(" Cause");
        if replace(&mut self.awaits_trigger, is_heading) {
            self.trigger = Some(words::shorten(text.trim(), 200));
        } else if let Some(name) = graph_name(text) {
            self.graph_name = Some(name);
        } else if let Some(key) = after(text, "Graph Hash: ") {
            let (name, trigger) = (self.graph_name.take(), self.trigger.take());
            let record = self.record(mixer::leading_hex(key)?, outcome);
            record.name = record.name.take().or(name);
            record.trigger = record.trigger.take().or(trigger);
            self.analysed = record.key.filter(|_| record.input_count.is_none());
        } else if let Some(count) = after(text, "Number of Graph Inputs: ") {
            self.log.records[&self.analysed?].input_count = count.trim().parse().ok();
        } else if text.starts_with("--") {
            self.analysed = None;
        } else if text.starts_with(' ') {
            add_frame(&mut self.log.records[&self.analysed?], text);
        }
        Some(())
    }

    /// The first outcome holds: a key that is used without having been compiled was a hit.
    fn record(&mut self, key: u128, outcome: Outcome) -> &mut Graph {
        self.current = Some(key);
        let record = self.log.records.entry(key).or_default();
        record.key = Some(key);
        if let Some(error) = self.log.load_error.take_if(|_| outcome == Outcome::Miss) {
            (record.outcome, record.load_error) = (Outcome::LoadFailed, Some(error));
        } else if record.outcome == Outcome::Unknown {
            record.outcome = outcome;
        }
        record
    }

    /// The last hash of a log is not kept: its key may have been cut off.
    fn keep_lone_hash(&mut self) {
        let (known, lone) = (&mut self.log.lone_hashes, self.tensors.take());
        known.extend(lone.filter(|it| known.len() < MAX_LONE_HASHES && !known.contains(it)));
    }
}
