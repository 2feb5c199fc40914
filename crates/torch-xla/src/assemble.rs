//! From groups of files to runs.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_model::{
    Artefacts, Assembly, Budget, Finding, Inspected, LISTED_KEY_SIZE, Located, Run, RunKind, Start,
};
use whymiss_report::Outcome;

use crate::causes::alone::{self, empty_entry, load_failed};
use crate::causes::hazards::map_order;
use crate::inspect::{self, inspect};
use crate::key::computation::{Computation, Use};
use crate::key::context::Context;
use crate::key::graph::{self, Graph};
use crate::key::lookup::{GraphLookup, Shared};
use crate::key::placement;
use crate::key::solve::{self, Solution};
use crate::read::grouping::{self, Group, Launch, Process};
use crate::read::proto::Proto;

/// About how many bytes a lookup takes with its hash tree, and without its variables.
const GRAPH_SIZE: usize = 8 << 10;
/// The same for a computation, which is listed once for each process.
const COMPUTATION_SIZE: usize = 512;

/// A group, with what all its launches share.
struct Folder {
    path: String,
    group: Group,
    context: Context,
    computations: Vec<Rc<Computation>>,
    graph_size: usize,
}

pub fn assemble(artefacts: &Artefacts, budget: &mut Budget) -> Assembly {
    let mut assembly = Assembly::default();
    // Each process of a launch writes a capture of its own.
    let mut captured = HashMap::new();

    for (path, group) in grouping::groups(artefacts) {
        if budget.refusal.is_some() {
            break;
        }
        let folder = Folder::new(path, group);
        let mut keys = HashSet::new();
        for launch in &folder.group.launches {
            let run = folder.launch(launch, budget);
            let next = assembly.runs.len();
            let id = folder.group.launch_id.clone();
            let place = id.map_or(next, |id| *captured.entry(id).or_insert(next));
            match assembly.runs.get_mut(place) {
                Some(begun) => begun.lookups.extend(run.lookups),
                None => assembly.runs.push(run),
            }
            assembly.findings.extend(unplaced_failures(launch));
            keys.extend(&launch.keys);
        }
        assembly.runs.push(folder.store(&keys, budget));
        assembly
            .findings
            .extend(folder.group.cache.iter().flat_map(empty_entry::detect));
        assembly
            .findings
            .extend(map_order::detect(&folder.computations));
    }
    crate::compiles::add(artefacts, &mut assembly);
    assembly
}

fn unplaced_failures(launch: &Launch) -> impl Iterator<Item = Finding> {
    let logs = launch.processes.values().flat_map(|process| &process.logs);
    logs.filter_map(|log| Some(load_failed::finding(Some(log.load_error.as_ref()?))))
}

impl Folder {
    fn new(path: String, mut group: Group) -> Self {
        let has_settings = group.config.is_some() || !group.environments.is_empty();
        let has_own_inputs = !group.protos.is_empty() || (has_settings && group.cache.is_none());
        if group.launches.is_empty() && has_own_inputs {
            group.launches.push(Launch::without_files(&path));
        }
        let config = group.config.as_deref();
        let context = Context::new(config, &group.environments);
        let computation = |proto: &Located<Proto>| {
            let name = config.and_then(|it| it.computations.get(proto.file_name()));
            Rc::new(Computation::new(proto, name, &context))
        };
        let computations = group.protos.iter().map(computation).collect();
        Self {
            path,
            group,
            graph_size: GRAPH_SIZE + context.size_in_a_lookup(),
            context,
            computations,
        }
    }

    fn launch(&self, launch: &Launch, budget: &mut Budget) -> Run {
        let mut lookups = Vec::new();
        for (rank, process) in &launch.processes {
            if !budget.admits(self.computations.len() * COMPUTATION_SIZE, &launch.path) {
                break;
            }
            let mut graphs = self.graphs(process);
            graphs.retain(|_| budget.admits(self.graph_size, &launch.path));
            if graphs.is_empty() {
                break;
            }
            lookups.extend(self.lookups(rank.or(self.group.rank), process, graphs));
        }
        let name = if self.group.launches.len() > 1 {
            &launch.path
        } else {
            self.path.as_str()
        };
        let logs = launch.processes.values().flat_map(|process| &process.logs);
        let mut run = self.run(name, RunKind::Launch, lookups);
        run.extent.start = Start::earliest(logs.filter_map(|log| log.start));
        run
    }

    /// The entries that no launch looked up. A file's name gives a key and no more.
    fn store(&self, looked_up: &HashSet<u128>, budget: &mut Budget) -> Run {
        let shared = Rc::new(Shared::new(Context::new(None, &[]), None));
        let keys = self.group.cache.iter().flat_map(|cache| cache.keys());
        let keys = keys.filter(|key| !looked_up.contains(key));
        let keys = keys.take_while(|_| budget.admits(LISTED_KEY_SIZE, &self.path));
        let lookups = keys.map(|&key| {
            GraphLookup::new(shared.clone(), Graph::with_key(key), Solution::default())
        });
        let lookups = lookups.map(inspect::without_tree);
        self.run(&self.path, RunKind::Store, lookups.collect())
    }

    fn run(&self, name: &str, kind: RunKind, lookups: Vec<Inspected>) -> Run {
        let name = if name.is_empty() { "PyTorch/XLA" } else { name };
        Run {
            name: name.to_owned(),
            ..Run::new(&self.path, kind, lookups)
        }
    }

    fn lookups(&self, rank: Option<u32>, process: &Process, graphs: Vec<Graph>) -> Vec<Inspected> {
        let mut context = self.context.clone();
        context.is_spmd |= process.logs.iter().any(|log| log.is_spmd);
        let lone = process
            .logs
            .iter()
            .flat_map(|log| log.lone_hashes.iter().copied());
        let solutions = solve::solve(&context, &graphs, &lone.collect::<Vec<_>>());
        let shared = Rc::new(Shared::new(context, rank));
        let lookup = |(graph, solution)| GraphLookup::new(shared.clone(), graph, solution);
        let lookups: Vec<_> = graphs.into_iter().zip(solutions).map(lookup).collect();
        let findings = alone::explain(&lookups, self.group.cache.as_ref());
        let both = lookups.into_iter().zip(findings);
        both.map(|(lookup, findings)| inspect(lookup, findings))
            .collect()
    }

    fn graphs(&self, process: &Process) -> Vec<Graph> {
        let mut graphs = graph::join(&process.dumps, &process.logs);
        if graphs.is_empty() {
            return self.keyless_graphs();
        }
        placement::place(&self.computations, &mut graphs);
        for graph in graphs.iter_mut().filter(|graph| !graph.repeats_key) {
            graph.outcome = self.outcome(graph);
        }
        graphs
    }

    /// Each computation stands alone; or, with none, one graph stands for the environment.
    fn keyless_graphs(&self) -> Vec<Graph> {
        if self.computations.is_empty() {
            return vec![Graph {
                force: Some(true),
                ..Graph::default()
            }];
        }
        let alone = |computation: &Rc<Computation>| Graph {
            name: Some(
                computation
                    .name
                    .as_ref()
                    .unwrap_or(&computation.file)
                    .clone(),
            ),
            computations: vec![Use {
                computation: computation.clone(),
                is_confirmed: false,
            }],
            ..Graph::default()
        };
        self.computations.iter().map(alone).collect()
    }

    /// The logged outcome, made more exact by the listings from before and after the run.
    fn outcome(&self, graph: &Graph) -> Outcome {
        let [was_there, is_there] = [&self.group.cache_before, &self.group.cache]
            .map(|cache| Some(cache.as_ref()?.contains_key(&graph.key?)));
        let variables = self.context.variables.as_ref();
        let is_read_only = variables.is_some_and(|it| it.is_on("XLA_PERSISTENT_CACHE_READ_ONLY"));
        match (graph.outcome, was_there, is_there) {
            (Outcome::Miss, Some(true), _) => Outcome::LoadFailed,
            (Outcome::Miss, ..) if is_read_only => Outcome::NotWritten,
            (Outcome::Unknown, Some(false), Some(true)) => Outcome::Miss,
            (outcome, ..) => outcome,
        }
    }
}
