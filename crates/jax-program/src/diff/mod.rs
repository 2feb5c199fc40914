//! Compares two programs by their structure, and names each change.
//!
//! `main` is paired with `main`, and other functions through the calls that match. Within a pair
//! of functions the operations are aligned, and what differs is sorted into causes and knock-on.

mod attributes;
mod change;
mod constants;
mod excerpt;
mod functions;
mod kernels;
mod ledger;
mod lines;
mod locations;
mod pair;
mod shapes;
mod signature;
mod structure;

use std::collections::VecDeque;

pub use change::{Change, ChangeKind, Diff, DiffLine, Side};
pub use kernels::diff_gpu_kernels;
use ledger::{Entry, Ledger, Rank, key};
use rustc_hash::{FxHashMap, FxHashSet};
use whymiss_mlir_bytecode::Digest;

use crate::graph::Graph;
use crate::{Program, Recipe, TextModule};

/// Compares two programs. The recipes say which differences reach the key.
pub fn diff(a: &Program<'_>, a_recipe: &Recipe, b: &Program<'_>, b_recipe: &Recipe) -> Diff {
    let (programs, recipes) = ([a, b], [a_recipe, b_recipe]);
    if a.module.file() == b.module.file() && a_recipe == b_recipe {
        return Diff::default();
    }
    let graphs = programs.map(|program| Graph::of_bytecode(&program.module));
    let mut comparison = Comparison::new(graphs.each_ref(), Some(Hashing { programs, recipes }));
    comparison.compare_functions();
    comparison.compare_locations();
    comparison.compare_encodings();
    comparison.finish()
}

/// Compares two text dumps, without their locations. Text says nothing of the options that keep a
/// change out of the key, so every change counts as hashed.
pub fn diff_text(a: &TextModule, b: &TextModule) -> Diff {
    let graphs = [a, b].map(TextModule::graph);
    let mut comparison = Comparison::new(graphs.each_ref(), None);
    comparison.compare_functions();
    comparison.finish()
}

/// What is known of two programs that came as bytecode.
#[derive(Clone, Copy)]
struct Hashing<'g> {
    programs: [&'g Program<'g>; 2],
    recipes: [&'g Recipe; 2],
}

/// A comparison under way. Everything that comes in twos is A's and then B's.
struct Comparison<'g> {
    graphs: [&'g Graph<'g>; 2],
    hashing: Option<Hashing<'g>>,
    /// Each function's index among the graph's bodies, by name.
    bodies: [FxHashMap<&'g str, usize>; 2],
    unvisited: VecDeque<[usize; 2]>,
    paired: FxHashSet<[usize; 2]>,
    /// The indices in the graphs of all the nodes that match.
    matched: Vec<[usize; 2]>,
    /// How many matched operations also have operands that match.
    alike: usize,
    ledger: Ledger,
    types: shapes::TypeCauses,
    /// A change in the number of `main`'s arguments, which explains any change of structure.
    argument_count: Option<Entry>,
    /// The text of every address that a callback holds in A.
    addresses: FxHashSet<String>,
    kernels: FxHashMap<[Digest; 2], Option<Change>>,
    lines: Vec<DiffLine>,
}

/// Where a change is: a pair of nodes, or one node and the side that it is on.
#[derive(Clone, Copy)]
struct Site<'g> {
    graphs: [&'g Graph<'g>; 2],
    nodes: [Option<usize>; 2],
}

impl Site<'_> {
    /// Fills in the function and the user's line.
    fn locate(self, change: Change) -> Change {
        let function = |side: usize| {
            let graph = self.graphs[side];
            let body = graph.nodes[self.nodes[side]?].body as usize;
            (body > 0).then(|| graph.bodies[body].name.to_owned())
        };
        let at = |side: usize| self.graphs[side].source.at(self.nodes[side]?);
        Change {
            function: function(0).or_else(|| function(1)),
            at: at(1).or_else(|| at(0)),
            ..change
        }
    }
}

impl<'g> Comparison<'g> {
    fn new(graphs: [&'g Graph<'g>; 2], hashing: Option<Hashing<'g>>) -> Self {
        let by_name = |graph: &'g Graph<'g>| {
            graph
                .bodies
                .iter()
                .map(|body| body.name)
                .zip(0..)
                .skip(1)
                .collect()
        };
        Self {
            graphs,
            hashing,
            bodies: graphs.map(by_name),
            unvisited: VecDeque::new(),
            paired: FxHashSet::default(),
            matched: Vec::new(),
            alike: 0,
            ledger: Ledger::default(),
            types: shapes::TypeCauses::default(),
            argument_count: None,
            addresses: attributes::addresses(graphs[0]),
            kernels: FxHashMap::default(),
            lines: Vec::new(),
        }
    }

    fn site(&self, nodes: [usize; 2]) -> Site<'g> {
        Site {
            graphs: self.graphs,
            nodes: nodes.map(Some),
        }
    }

    /// With nothing else to show for it, hashed bytes that differ are a change of their own.
    fn compare_encodings(&mut self) {
        let Some(Hashing { programs, recipes }) = self.hashing else {
            return;
        };
        if self.ledger.reaches_the_key() {
            return;
        }
        let [Some(a), Some(b)] = [0, 1].map(|side| hashed_digest(programs[side], recipes[side]))
        else {
            return;
        };
        if a == b {
            return;
        }
        let producers = programs
            .map(|program| excerpt::short(&String::from_utf8_lossy(program.module.producer())));
        let (subject, values) = if producers[0] != producers[1] {
            ("the MLIR release that wrote it", producers.map(Some))
        } else if recipes[0] != recipes[1] {
            ("what JAX removes before hashing", [None, None])
        } else {
            ("how the module is encoded", [None, None])
        };
        let change = Change::new(ChangeKind::Encoding, subject, values);
        self.ledger.record(Rank::Cause, key(change.kind), || change);
    }

    fn finish(self) -> Diff {
        let (changes, omitted) = match self.unrelated() {
            Some(change) => (vec![change], 0),
            None => self.ledger.finish(),
        };
        Diff {
            changes,
            omitted,
            lines: self.lines,
        }
    }

    fn unrelated(&self) -> Option<Change> {
        /// The changes between smaller programs are few enough to list.
        const SMALLEST: usize = 8;
        let [a, b] = self.graphs.map(|graph| {
            graph
                .nodes
                .iter()
                .filter(|node| structure::does_work(node))
                .count()
        });
        let [name_a, name_b] = self.graphs.map(|graph| graph.bodies[0].name);
        let is_unrelated = match (name_a == name_b, a.min(b) >= SMALLEST) {
            (true, is_large) => is_large && 4 * self.alike < a.min(b),
            (false, true) => 3 * self.alike < 2 * a.min(b),
            (false, false) => a.max(b) >= SMALLEST && 3 * self.alike < a.max(b),
        };
        let summary = |graph: &Graph<'_>| {
            let name = excerpt::short(graph.bodies[0].name);
            Some(format!("{name}, {} operations", graph.nodes.len()))
        };
        is_unrelated.then(|| {
            Change::new(
                ChangeKind::Unrelated,
                "the whole program",
                self.graphs.map(summary),
            )
        })
    }
}

fn hashed_digest(program: &Program<'_>, recipe: &Recipe) -> Option<[u8; 32]> {
    use sha2::{Digest, Sha256};
    let mut hasher = Sha256::new();
    program
        .write_hashed(recipe, &mut |piece| hasher.update(piece))
        .ok()?;
    Some(hasher.finalize().into())
}
