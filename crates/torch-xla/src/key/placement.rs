//! Which graph uses which computation. A dump names a node's op, but not its computation.

use std::collections::{HashMap, HashSet};

use super::computation::Computation;
use crate::prelude::*;
use crate::read::ir::{INPUT, Node};

/// The prefix that `xla_op_registry` gives its ops.
const REGISTERED_OP: &str = "xla::_op_";
const INPUT_SEED: u128 = 101;
const MAX_OUTPUTS_TRIED: usize = 4;
const MAX_PEELS: usize = 100_000;
/// Graphs after the first are given only so many of the computations that they might use.
const MAX_UNPLACED: usize = 4;

/// Gives every computation to at least one graph.
pub fn place(computations: &[Rc<Computation>], graphs: &mut [Graph]) {
    if computations.is_empty() {
        return;
    }
    let by_digest = computations.iter().into_group_map_by(|it| it.digest);
    let mut placed = HashSet::new();
    let mut budget = MAX_PEELS;
    for graph in graphs.iter_mut() {
        for seed in seeds_of_roots(graph, &mut budget).into_iter().map(Some) {
            // Equal protos under several file names are listed once, and then only by the first.
            let most = if placed.insert(seed) { usize::MAX } else { 1 };
            let alike = by_digest.get(&seed).into_iter().flatten().take(most);
            graph.computations.extend(alike.map(|it| it.used(true)));
        }
    }
    let mut unplaced = computations.iter().map(|it| it.used(false)).collect_vec();
    unplaced.retain(|it| !placed.contains(&it.computation.digest));
    let names: HashSet<_> = computations.iter().map(|it| it.name.as_deref()).collect();
    let may_be_one = |Node { op, .. }: Node| {
        op.starts_with(REGISTERED_OP) || names.contains(&op.rsplit("::").next())
    };
    let may_use = |it: &Graph| it.ir.as_ref().is_some_and(|ir| ir.nodes().any(may_be_one));
    let is_user = |it: &Graph| it.computations.is_empty() && may_use(it);
    let users = graphs.iter().positions(is_user).collect_vec();
    for &later in users.iter().skip(1) {
        graphs[later].computations = unplaced.iter().take(MAX_UNPLACED).cloned().collect();
    }
    if let Some(first) = graphs.get_mut(*users.first().unwrap_or(&0)) {
        first.computations.extend(unplaced);
    }
}

/// The seeds that would give the printed hash of each root whose operands are all inputs.
fn seeds_of_roots(graph: &Graph, budget: &mut usize) -> Vec<u128> {
    let mut inputs = HashMap::new();
    let mut seeds = Vec::new();
    for node in graph.ir.iter().flat_map(|ir| ir.nodes()) {
        let operands = node.operands().map(|(name, _)| inputs.get(name).copied());
        if node.op == INPUT {
            let parts = [mixer::data(node.plain_shape()), INPUT_SEED];
            let leaf = mixer::fold(mixer::data(INPUT), parts);
            inputs.insert(node.name, mixer::combine(leaf, mixer::number(0)));
        } else if !node.op.starts_with("aten::")
            && let Some((roots, index)) = graph.roots.as_ref().zip(node.root_index())
            && let Some(&root) = roots.get(index)
            && let Some(operands) = operands.collect::<Option<Vec<u128>>>()
        {
            let before_output = |output| mixer::states_before(root, mixer::number(output));
            let node_hashes = (0..MAX_OUTPUTS_TRIED).flat_map(before_output).collect();
            let states = mixer::peel(node_hashes, &operands, budget).into_iter();
            seeds.extend(states.map(|it| mixer::digest_between(mixer::data(node.op), it)));
        }
    }
    seeds
}
