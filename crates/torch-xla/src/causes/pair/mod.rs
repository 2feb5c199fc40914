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
use crate::key::overlap::{share_a_prefix, share_a_topology};
use crate::prelude::*;

chapter!("PyTorch/XLA: why two keys differ");

pub fn explain(both @ [a, b]: [&GraphLookup; 2]) -> Vec<Finding> {
    let variables = a.variables().zip(b.variables()).map(<[_; 2]>::from);
    let mut findings = Vec::new();
    if a.graph.key.is_none() || a.graph.key != b.graph.key {
        // Another release has other defaults, variables and topology bytes: all follow from it.
        findings = release_changed::detect(both).map_or_else(|| before_roots(both), |it| vec![it]);
        findings.extend(topology_changed::of_variables(both));
        findings.extend(roots(both));
        if a.context().rules.has_donors_and_sharding && a.context().mesh() != b.context().mesh() {
            findings.extend(variables.map(|it| variable_changed::finding(it, entry::MESH)));
        }
        findings.extend(
            sharding_changed::of_auto_sharding(both).or_else(|| inputs_changed::detect(both)),
        );
        if findings.is_empty() {
            findings.extend(inputs_changed::of_hashes(both));
        }
    }
    match variables {
        Some(both) if findings.is_empty() => hazards::under_one_key(both),
        _ => findings,
    }
}

fn before_roots(both @ [a, b]: [&GraphLookup; 2]) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some((old, new)) = a.variables().zip(b.variables()) {
        let changed = old
            .hashed_names()
            .filter(|it| old.digest_of(it) != new.digest_of(it));
        findings.extend(changed.map(|name| match FLAG_VARIABLES.contains(&name) {
            true => flags_changed::finding([old, new], name),
            false => variable_changed::finding([old, new], name),
        }));
    }
    if let Some(first) = findings.first_mut() {
        let verdict = match share_a_topology(a, b) {
            Some(true) => {
                "the same in both runs (inferred), so the variables explain all of the \
                 environment's change"
            }
            Some(false) => "differs as well (inferred), so equal variables would not be enough",
            None => "could not be solved for, so it may differ as well",
        };
        *first = first.clone().fact(entry::TOPOLOGY, verdict);
    }
    findings.extend(topology_changed::detect(both));
    findings.extend(sync_kind_changed::detect(both));
    if findings.is_empty() {
        findings.extend(environment_changed::detect(both));
    }
    findings
}

/// A changed computation replaces the finding about the roots, unless the dumps differ too.
fn roots([a, b]: [&GraphLookup; 2]) -> impl Iterator<Item = Finding> {
    let roots = graph_changed::detect([a, b]);
    let may_differ = a.graph.roots.is_none() || a.graph.roots != b.graph.roots;
    let changed = may_differ
        .then(|| computation_changed::detect(&a.graph.computations, &b.graph.computations))
        .flatten();
    let changed = changed.map(|finding| match b.graph.lone_computation() {
        Some(lone) => finding.entry(&lone.entry().name),
        None => finding.entry(entry::ROOTS),
    });
    let roots = roots.filter(|it| changed.is_none() || !it.evidence.is_empty());
    changed.into_iter().chain(roots)
}

pub fn diagnose([a, b]: [&GraphLookup; 2]) -> Option<Diagnosis> {
    let (reason, advice) = if a.graph.key != b.graph.key {
        if sync_kind_changed::detect([a, b]).is_some() {
            (
                "A step never shares a key with torch.compile, a warm-up or .item().",
                sync_kind_changed::CAUSE.fix,
            )
        } else if share_a_prefix(a, b)? {
            (
                "Its inputs are shared or donated differently.",
                inputs_changed::CAUSE.fix,
            )
        } else {
            return None;
        }
    } else if a.graph.ir.as_ref()?.is_hlo {
        (
            "The graph hash leaves out matrix precision, a custom call's configuration, and which \
             of two inputs of the same shape an operation reads.",
            "Do not change the precision or a backend_config while a cache is in use. Restart the \
             process and empty the cache after such a change.",
        )
    } else {
        (
            "The graph hash covers each input's shape, but not which of two inputs of the same shape an \
             operation reads.",
            "Check this step's results against the CPU. To separate the keys, give one of the graphs \
             an operation that the other lacks, such as a product with 1.",
        )
    };
    Some(Diagnosis {
        reason,
        advice: advice.into(),
    })
}
