//! The graph executor's verbose log, and the analysis that `PT_XLA_DEBUG` prints.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};
use whymiss_model::{Artefact, Start, words};
use whymiss_report::Outcome;

use super::stack::{COST_OF_A_LOOKUP, Stack, after, graph_name};
use crate::mixer;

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
    /// One for each key, in order.
    pub records: Vec<LoggedGraph>,
    pub lone_hashes: Vec<LoneHash>,
    /// A failure to load that no key followed.
    pub load_error: Option<String>,
    pub has_executor_lines: bool,
    pub is_spmd: bool,
    pub start: Option<Start>,
}

#[derive(Clone, Default)]
pub struct LoggedGraph {
    pub key: u128,
    /// The running hash after the roots.
    pub tensors: Option<u128>,
    pub outcome: Outcome,
    pub load_error: Option<String>,
    pub compile_seconds: Option<f64>,
    pub input_count: Option<usize>,
    pub name: Option<String>,
    /// Why it was run, in the words of the analysis.
    pub trigger: Option<String>,
    pub stack: Stack,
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
    places: HashMap<u128, usize>,
    /// Whether the sync under way takes every live tensor, as a step does.
    is_step: bool,
    tensors: Option<LoneHash>,
    /// The record that the last key named.
    current: Option<usize>,
    /// The same, but only for the frames of the first analysis of a key.
    analysed: Option<usize>,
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
        let mut reading = Reading::default();
        for (rank, reader) in self.processes {
            let log = Log { rank, ..reader.log };
            if !log.records.is_empty() || !log.lone_hashes.is_empty() || log.load_error.is_some() {
                reading.artefacts.push(Rc::new(log));
            }
        }
        reading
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
                self.tensors = Some(LoneHash {
                    value: mixer::leading_hex(rest)?,
                    is_step: std::mem::take(&mut self.is_step),
                });
            }
            Kind::Key => {
                let tensors = self.tensors.take();
                let record = self.record(mixer::leading_hex(rest)?);
                record.tensors = record.tensors.or(tensors.map(|it| it.value));
                if tensors.is_some_and(|it| it.is_step) {
                    record.stack.force = Some(true);
                }
            }
            Kind::Compiling => self.read_compiling(line, mixer::leading_hex(rest)?),
            Kind::Executing => {
                // Execution is asynchronous, so this need not be the current key.
                let current = self.current;
                self.settle(mixer::leading_hex(rest)?, Outcome::Hit);
                self.current = current;
            }
            Kind::Found => _ = self.settle(self.log.records[self.current?].key, Outcome::Hit),
        }
        self.log.has_executor_lines |=
            !matches!(kind, Kind::LoadFailed | Kind::LiveTensors | Kind::Syncing);
        Some(())
    }

    fn read_compiling(&mut self, text: &str, key: u128) {
        let now = clock::within(text).map(|it| self.clock.next(it));
        let since = std::mem::replace(&mut self.compiling_since, now);
        let record = self.settle(key, Outcome::Miss);
        if let (Some(since), Some(now), true) = (since, now, text.contains("done!")) {
            record.compile_seconds = (now >= since).then_some(now - since);
        }
    }

    fn read_analysis(&mut self, text: &str, outcome: Outcome) -> Option<()> {
        if std::mem::replace(
            &mut self.awaits_trigger,
            text.trim_end().ends_with(" Cause"),
        ) {
            self.trigger = Some(words::shorten(text.trim(), 200));
        } else if let Some(name) = graph_name(text) {
            self.graph_name = Some(name);
        } else if let Some(key) = after(text, "Graph Hash: ") {
            let (name, trigger) = (self.graph_name.take(), self.trigger.take());
            let record = self.settle(mixer::leading_hex(key)?, outcome);
            record.name = record.name.take().or(name);
            record.trigger = record.trigger.take().or(trigger);
            let is_first = record.input_count.is_none();
            self.analysed = self.current.filter(|_| is_first);
        } else if let Some(count) = after(text, "Number of Graph Inputs: ") {
            self.log.records[self.analysed?].input_count = count.trim().parse().ok();
        } else if text.starts_with("--") {
            self.analysed = None;
        } else if text.starts_with(' ') {
            self.log.records[self.analysed?].stack.add_frame(text);
        }
        Some(())
    }

    /// A key that is used without having been compiled was a hit.
    fn settle(&mut self, key: u128, outcome: Outcome) -> &mut LoggedGraph {
        let is_compile = outcome == Outcome::Miss;
        let load_error = self.log.load_error.take_if(|_| is_compile);
        let record = self.record(key);
        if load_error.is_some() {
            (record.outcome, record.load_error) = (Outcome::LoadFailed, load_error);
        } else if record.outcome == Outcome::Unknown {
            record.outcome = outcome;
        }
        record
    }

    fn record(&mut self, key: u128) -> &mut LoggedGraph {
        let records = &mut self.log.records;
        let place = *self.places.entry(key).or_insert(records.len());
        if place == records.len() {
            records.push(LoggedGraph {
                key,
                ..LoggedGraph::default()
            });
        }
        self.current = Some(place);
        &mut records[place]
    }

    /// The last hash of a log is not kept: its key may have been cut off.
    fn keep_lone_hash(&mut self) {
        let known = &mut self.log.lone_hashes;
        if let Some(lone) = self.tensors.take()
            && known.len() < MAX_LONE_HASHES
            && !known.contains(&lone)
        {
            known.push(lone);
        }
    }
}
