//! What a process's dumps and logs say of each key.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::key::computation::{Computation, Use};
use crate::prelude::*;
use crate::read::{dump::Dump, ir::Ir, log::Log};

/// One lookup of the persistent cache. Later uses of a key are served from memory.
#[derive(Clone, Default)]
pub struct Graph {
    pub key: Option<u128>,
    pub roots: Option<Rc<[u128]>>,
    pub ir: Option<Rc<Ir>>,
    /// The running hash after the roots, as logged.
    pub tensors: Option<u128>,
    /// What the stack or the log says of `force_ltc_data`.
    pub force: Option<bool>,
    /// The number of distinct buffers, as logged.
    pub input_count: Option<usize>,
    pub name: Option<String>,
    pub has_frames: bool,
    /// The innermost frame outside installed packages, as `function (file:line)`.
    pub site: Option<String>,
    /// The same for the innermost frame outside PyTorch/XLA.
    pub library_site: Option<String>,
    /// Why it was run, in the words of the analysis.
    pub trigger: Option<String>,
    pub outcome: Outcome,
    pub load_error: Option<String>,
    pub compile_seconds: Option<f64>,
    /// How many blocks of the dump it has.
    pub uses: usize,
    /// Whether an earlier graph that computes something else has this key.
    pub repeats_key: bool,
    pub computations: Vec<Use>,
}

pub fn join(dumps: &[Rc<Dump>], logs: &[Rc<Log>]) -> Vec<Graph> {
    let mut graphs = IndexMap::new();
    let mut first_meanings = HashMap::new();
    for block in dumps.iter().flat_map(|dump| dump.0.values()) {
        let first = *first_meanings.entry(block.key).or_insert(block.meaning());
        let same = graphs.entry((block.key, block.meaning()));
        let same = same.and_modify(|it: &mut Graph| it.uses += block.uses);
        same.or_insert_with(|| block.clone()).repeats_key = first != block.meaning();
    }
    let first_with = |key| (key, first_meanings.get(&key).copied().flatten());
    for record in logs.iter().flat_map(|log| log.records.values()) {
        let graph = graphs.entry(first_with(record.key)).or_default();
        graph.add_record(record.clone());
    }
    // The log knows only the first graph with a key. The others were served what that one got.
    for place in graphs.values().positions(|it| it.repeats_key).collect_vec() {
        let first = &graphs[&first_with(graphs[place].key)];
        let (logged, outcome) = ((first.tensors, first.input_count), first.outcome);
        (graphs[place].tensors, graphs[place].input_count) = logged;
        if outcome != Outcome::Unknown {
            graphs[place].outcome = Outcome::Hit;
        }
    }
    graphs.into_values().collect()
}

impl Graph {
    pub fn with_key(key: u128) -> Self {
        Self {
            key: Some(key),
            ..Self::default()
        }
    }

    pub fn computations(&self) -> impl Iterator<Item = &Computation> {
        self.computations.iter().map(|it| &*it.computation)
    }

    /// A computation that was given with no graph stands for a lookup itself.
    pub fn lone_computation(&self) -> Option<&Computation> {
        let is_lone = self.key.is_none() && self.roots.is_none();
        self.computations().next().filter(|_| is_lone)
    }

    /// The computation that an entry stands for.
    pub fn computation(&self, entry: &str) -> Option<&Computation> {
        let named = || self.computations().find(|it| it.entry_name() == entry);
        self.lone_computation().or_else(named)
    }

    pub fn meaning(&self) -> Option<u128> {
        self.ir.as_ref()?.meaning
    }

    /// The running hash after the roots, given that before them.
    pub fn after_roots(&self, state: u128) -> Option<u128> {
        Some(mixer::fold(state, self.roots.as_ref()?.iter().copied()))
    }

    fn add_record(&mut self, record: Self) {
        self.key = record.key;
        self.tensors = self.tensors.or(record.tensors);
        self.force = self.force.or(record.force);
        self.input_count = self.input_count.or(record.input_count);
        self.compile_seconds = self.compile_seconds.or(record.compile_seconds);
        self.name = self.name.take().or(record.name);
        self.site = self.site.take().or(record.site);
        self.library_site = self.library_site.take().or(record.library_site);
        self.trigger = self.trigger.take().or(record.trigger);
        self.load_error = self.load_error.take().or(record.load_error);
        // One log may show only that a graph ran, and another that it was compiled first.
        self.outcome = match (self.outcome, record.outcome) {
            (known, Outcome::Unknown) | (Outcome::Unknown, known) => known,
            (one, other) => one.max(other),
        };
    }
}
