//! Joins what a process's dumps and logs say of each key.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::Outcome;

use super::computation::{Computation, Use};
use crate::mixer;
use crate::read::dump::{Block, Dump};
use crate::read::ir::Ir;
use crate::read::log::{Log, LoggedGraph};
use crate::read::stack::Stack;

/// One lookup of the persistent cache. Later uses of a key are served from memory.
#[derive(Clone, Default)]
pub struct Graph {
    pub key: Option<u128>,
    pub roots: Option<Rc<[u128]>>,
    pub ir: Option<Rc<Ir>>,
    /// The running hash after the roots, as logged.
    pub tensors: Option<u128>,
    /// What the stack or the log says of the force flag.
    pub force: Option<bool>,
    /// The number of distinct buffers, as logged.
    pub input_count: Option<usize>,
    pub name: Option<String>,
    pub site: Option<String>,
    pub library_site: Option<String>,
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
    let mut graphs: Vec<Graph> = Vec::new();
    let mut by_key = HashMap::new();
    let mut by_meaning = HashMap::new();
    for block in dumps.iter().flat_map(|dump| &dump.0) {
        let meaning = block.ir.as_ref().and_then(|ir| ir.meaning);
        let place = *by_meaning
            .entry((block.key, meaning))
            .or_insert(graphs.len());
        if place == graphs.len() {
            let repeats_key = *by_key.entry(block.key).or_insert(place) != place;
            graphs.push(Graph {
                repeats_key,
                ..Graph::dumped(block)
            });
        }
        graphs[place].uses += block.uses;
    }
    for record in logs.iter().flat_map(|log| &log.records) {
        let place = *by_key.entry(record.key).or_insert(graphs.len());
        if place == graphs.len() {
            graphs.push(Graph::with_key(record.key));
        }
        graphs[place].add_record(record);
    }
    // The log knows only the first graph with a key. The others were served what that one got.
    for place in 0..graphs.len() {
        if let Some(key) = graphs[place].key.filter(|_| graphs[place].repeats_key) {
            let Graph {
                tensors,
                input_count,
                outcome,
                ..
            } = graphs[by_key[&key]];
            let graph = &mut graphs[place];
            (graph.tensors, graph.input_count) = (tensors, input_count);
            if outcome != Outcome::Unknown {
                graph.outcome = Outcome::Hit;
            }
        }
    }
    graphs
}

impl Graph {
    pub fn with_key(key: u128) -> Self {
        Self {
            key: Some(key),
            ..Self::default()
        }
    }

    /// A computation that was given with no graph stands for a lookup itself.
    pub fn lone_computation(&self) -> Option<&Computation> {
        let first = self
            .computations
            .first()
            .filter(|_| self.key.is_none() && self.roots.is_none())?;
        Some(&first.computation)
    }

    /// The computation that an entry stands for.
    pub fn computation(&self, entry: &str) -> Option<&Computation> {
        let mut all = self.computations.iter().map(|it| &*it.computation);
        self.lone_computation()
            .or_else(|| all.find(|it| it.entry_name() == entry))
    }

    /// Tells programs apart by their roots, which cover constants, and by their wiring.
    pub fn program(&self) -> Option<u128> {
        let meaning = self.ir.as_ref().and_then(|ir| ir.meaning);
        Some(mixer::fold(
            meaning.unwrap_or(0),
            self.roots.as_ref()?.iter().copied(),
        ))
    }

    fn dumped(block: &Block) -> Self {
        let mut graph = Self {
            roots: block.roots.clone(),
            ir: block.ir.clone(),
            name: block.name.clone(),
            ..Self::with_key(block.key)
        };
        graph.add_stack(&block.stack);
        graph
    }

    fn add_record(&mut self, record: &LoggedGraph) {
        self.tensors = self.tensors.or(record.tensors);
        self.input_count = self.input_count.or(record.input_count);
        self.compile_seconds = self.compile_seconds.or(record.compile_seconds);
        self.name = self.name.take().or_else(|| record.name.clone());
        self.load_error = self.load_error.take().or_else(|| record.load_error.clone());
        self.trigger = self.trigger.take().or_else(|| record.trigger.clone());
        self.add_stack(&record.stack);
        // One log may show only that a graph ran, and another that it was compiled first.
        self.outcome = match (self.outcome, record.outcome) {
            (known, Outcome::Unknown) | (Outcome::Unknown, known) => known,
            (one, other) => one.max(other),
        };
    }

    fn add_stack(&mut self, stack: &Stack) {
        self.force = self.force.or(stack.force);
        self.site = self.site.take().or_else(|| stack.site.clone());
        self.library_site = self
            .library_site
            .take()
            .or_else(|| stack.library_site.clone());
    }
}
