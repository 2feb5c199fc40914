//! From groups of files to runs.

use std::collections::{HashMap, HashSet};

use whymiss_model::{Artefacts, Assembly, Budget, Inspected, LISTED_KEY_SIZE, Run, RunKind, Start};

use crate::causes::alone::{self, empty_entry, load_failed};
use crate::causes::hazards::map_order;
use crate::key::computation::Computation;
use crate::key::{placement, solve::solve};
use crate::prelude::*;
use crate::read::grouping::{self, Group, Launch, Process};
use crate::{compiles, graph, inspect};

/// About how many bytes a lookup takes with its hash tree, and without its variables.
const GRAPH_SIZE: usize = 8 << 10;
/// The same for a computation, which is listed once for each process.
const COMPUTATION_SIZE: usize = 512;

/// A group, with what all its launches share.
struct Folder {
    group: Group,
    context: Context,
    computations: Vec<Rc<Computation>>,
    graph_size: usize,
}

pub fn assemble(artefacts: &Artefacts, budget: &mut Budget) -> Assembly {
    let mut assembly = Assembly::default();
    let Assembly { runs, findings, .. } = &mut assembly;
    // Each process of a launch writes a capture of its own.
    let mut captured = HashMap::new();

    for (path, group) in grouping::groups(artefacts) {
        if budget.refusal.is_some() {
            break;
        }
        let folder @ Folder { group, .. } = &Folder::new(&path, group);
        let run = |name: &str, kind, lookups| Run {
            name: if name.is_empty() { "PyTorch/XLA" } else { name }.into(),
            ..Run::new(&path, kind, lookups)
        };
        for launch in &group.launches {
            let lookups = folder.lookups(launch, budget);
            let (id, next) = (group.launch_id.clone(), runs.len());
            let place = id.map_or(next, |id| *captured.entry(id).or_insert(next));
            if let Some(begun) = runs.get_mut(place) {
                begun.lookups.extend(lookups);
            } else {
                let is_alone = group.launches.len() == 1;
                let name: &str = if is_alone { &path } else { &launch.path };
                let run = runs.push_mut(run(name, RunKind::Launch, lookups));
                run.extent.start = Start::earliest(launch.logs().filter_map(|log| log.start));
            }
            let unplaced = launch.logs().filter_map(|log| log.load_error.as_deref());
            findings.extend(unplaced.map(|error| load_failed::finding(Some(error))));
        }
        let unused = unused_entries(group, &path, budget);
        runs.push(run(&path, RunKind::Store, unused));
        findings.extend(group.cache.iter().flat_map(empty_entry::detect));
        findings.extend(map_order::detect(&folder.computations));
    }
    compiles::add(artefacts, runs);
    assembly
}

/// The entries that no launch looked up. A file's name gives a key and no more.
fn unused_entries(group: &Group, path: &str, budget: &mut Budget) -> Vec<Inspected> {
    let context = Context::new(&Default::default(), &[]).shared();
    let used: HashSet<_> = group.launches.iter().flat_map(|it| &it.keys).collect();
    let keys = group.cache.iter().flat_map(|cache| cache.keys());
    keys.filter(|key| !used.contains(key))
        .take_while(|_| budget.admits(LISTED_KEY_SIZE, path))
        .map(|&key| inspect::without_tree(GraphLookup::new(&context, Graph::with_key(key))))
        .collect()
}

impl Folder {
    fn new(path: &str, mut group: Group) -> Self {
        let has_settings = group.config.is_some() || !group.environments.is_empty();
        let has_own_inputs = !group.protos.is_empty() || (has_settings && group.cache.is_none());
        if group.launches.is_empty() && has_own_inputs {
            // One process with no dump and no log, of which only the other files tell.
            let launch = group.launches.push_mut(Launch::new(path));
            launch.processes.insert(None, Process::default());
        }
        let config = group.config.clone().unwrap_or_default();
        let context = Context::new(&config, &group.environments);
        let read = |it| Rc::new(Computation::new(it, &config, &context));
        Self {
            computations: group.protos.iter().map(read).collect(),
            graph_size: GRAPH_SIZE + context.size_in_a_lookup(),
            group,
            context,
        }
    }

    fn lookups(&self, launch: &Launch, budget: &mut Budget) -> Vec<Inspected> {
        let mut all = Vec::new();
        for (rank, process @ Process { logs, .. }) in &launch.processes {
            if !budget.admits(self.computations.len() * COMPUTATION_SIZE, &launch.path) {
                break;
            }
            let mut graphs = self.graphs(process);
            graphs.retain(|_| budget.admits(self.graph_size, &launch.path));
            if graphs.is_empty() {
                break;
            }
            let mut context = self.context.clone();
            context.rank = rank.or(self.group.rank);
            context.is_spmd |= logs.iter().any(|log| log.is_spmd);
            let lone = logs.iter().flat_map(|log| log.lone_hashes.clone());
            let lookups = solve(&context.shared(), graphs, &lone.collect_vec());
            let findings = alone::explain(&lookups, self.group.cache.as_ref());
            let both = lookups.into_iter().zip(findings);
            all.extend(both.map(|(lookup, findings)| inspect::with_tree(lookup, findings)));
        }
        all
    }

    fn graphs(&self, process: &Process) -> Vec<Graph> {
        let mut graphs = graph::join(&process.dumps, &process.logs);
        if !graphs.is_empty() {
            placement::place(&self.computations, &mut graphs);
            for graph in graphs.iter_mut().filter(|graph| !graph.repeats_key) {
                graph.outcome = self.outcome(graph);
            }
        } else if self.computations.is_empty() {
            // One graph stands for the environment.
            graphs.push_mut(Graph::default()).force = Some(true);
        } else {
            graphs.extend(self.computations.iter().map(|it| Graph {
                name: Some(it.name.as_ref().unwrap_or(&it.file).clone()),
                computations: vec![it.used(false)],
                ..Graph::default()
            }));
        }
        graphs
    }

    /// The logged outcome, made more exact by the listings from before and after the run.
    fn outcome(&self, graph: &Graph) -> Outcome {
        let [was_there, is_there] = [&self.group.cache_before, &self.group.cache]
            .map(|cache| Some(cache.as_ref()?.contains_key(&graph.key?)));
        let is_read_only = self.context.is_on("XLA_PERSISTENT_CACHE_READ_ONLY");
        match (graph.outcome, was_there, is_there) {
            (Outcome::Miss, Some(true), _) => Outcome::LoadFailed,
            (Outcome::Miss, ..) if is_read_only => Outcome::NotWritten,
            (Outcome::Unknown, Some(false), Some(true)) => Outcome::Miss,
            (outcome, ..) => outcome,
        }
    }
}
