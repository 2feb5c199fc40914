//! Why two graphs have different keys, or what their one key hides.

pub mod computation_changed;
pub mod environment_changed;
pub mod flags_changed;
pub mod graph_changed;
pub mod inputs_changed;
pub mod release_changed;
pub mod sharding_changed;
pub mod sync_kind_changed;
pub mod topology_changed;
pub mod variable_changed;

use whymiss_model::Diagnosis;

use super::hazards;
use crate::prelude::*;

chapter!("PyTorch/XLA: why two keys differ");

pub fn explain(pair: Pair) -> Vec<Finding> {
    let variables = pair.both(GraphLookup::variables);
    let mut findings = Vec::new();
    if !pair.has_same(|it| it.graph.key) {
        // Another release has other defaults, variables and topology bytes: all follow from it.
        findings = release_changed::detect(pair).map_or_else(|| before_roots(pair), |it| vec![it]);
        findings.extend(topology_changed::of_variables(pair));
        findings.extend(roots(pair));
        if let Some(both @ [old, new]) = variables
            && old.rules.has_donors_and_sharding
            && old.get(entry::MESH) != new.get(entry::MESH)
        {
            findings.push(variable_changed::finding(both, entry::MESH));
        }
        let auto_sharding = sharding_changed::of_auto_sharding(pair);
        findings.extend(auto_sharding.or_else(|| inputs_changed::detect(pair)));
        if findings.is_empty() {
            findings.extend(inputs_changed::of_hashes(pair));
        }
    }
    match variables {
        Some(both) if findings.is_empty() => hazards::under_one_key(both),
        _ => findings,
    }
}

fn before_roots(pair: Pair) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(both @ [old, new]) = pair.both(GraphLookup::variables) {
        let is_changed = |name: &&str| old.digest_of(name) != new.digest_of(name);
        let finding = |name| match FLAG_VARIABLES.contains(&name) {
            true => flags_changed::finding(both, name),
            false => variable_changed::finding(both, name),
        };
        findings.extend(old.hashed_names().filter(is_changed).map(finding));
    }
    if let Some(first) = findings.first_mut() {
        let verdict = match pair.shares_topology() {
            Some(true) => {
                "the same in both runs (inferred), so the variables explain all of the \
                 environment's change"
            }
            Some(false) => "differs as well (inferred), so equal variables would not be enough",
            None => "could not be solved for, so it may differ as well",
        };
        *first = first.clone().fact(entry::TOPOLOGY, verdict);
    }
    findings.extend(topology_changed::detect(pair));
    findings.extend(sync_kind_changed::detect(pair));
    if findings.is_empty() {
        findings.extend(environment_changed::detect(pair));
    }
    findings
}

/// A changed computation replaces the finding about the roots, unless the dumps differ too.
fn roots(pair @ Pair([_, later]): Pair) -> impl Iterator<Item = Finding> {
    let may_differ = !pair.has_same(|it| it.graph.roots.as_ref());
    let changed = may_differ.then(|| computation_changed::detect(pair));
    let lone = later.graph.lone_computation().map(|it| it.entry().name);
    let entry = lone.as_deref().unwrap_or(entry::ROOTS);
    let changed = changed.flatten().map(|it| it.entry(entry));
    let roots = graph_changed::detect(pair);
    let roots = roots.filter(|it| changed.is_none() || !it.evidence.is_empty());
    changed.into_iter().chain(roots)
}

pub fn diagnose(pair @ Pair([a, b]): Pair) -> Option<Diagnosis> {
    let (reason, advice) = match a.graph.key == b.graph.key {
        true if a.graph.ir.as_ref()?.is_hlo => (
            "The graph hash leaves out matrix precision, a custom call's configuration, and which \
             of two inputs of the same shape an operation reads.",
            "Do not change the precision or a backend_config while a cache is in use. Restart the \
             process and empty the cache after such a change.",
        ),
        true => (
            "The graph hash covers each input's shape, but not which of two inputs of the same shape an \
             operation reads.",
            "Check this step's results against the CPU. To separate the keys, give one of the graphs \
             an operation that the other lacks, such as a product with 1.",
        ),
        false if pair.changed(GraphLookup::force).is_some() => (
            "A step never shares a key with torch.compile, a warm-up or .item().",
            sync_kind_changed::CAUSE.fix,
        ),
        false if pair.shares_prefix()? => (
            "Its inputs are shared or donated differently.",
            inputs_changed::CAUSE.fix,
        ),
        false => return None,
    };
    let advice = advice.into();
    Some(Diagnosis { reason, advice })
}
