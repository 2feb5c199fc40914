use std::collections::HashMap;

use whymiss_xla_proto::HloChangeKind;

use crate::key::computation::Computation;
use crate::prelude::*;

cause! {
    id: "torch-map-order",
    severity: Warning,
    title: "A user computation's maps have no fixed order",
    explanation: "Up to 2.5, a proto's maps are hashed in an order that varies each time it is \
        loaded, so a computation with several frontend attributes misses even within one \
        process.",
    fix: "Upgrade to torch-xla 2.6 or later, which sorts them, or keep each map to one entry.",
    affects: "torch-xla 2.2 to 2.5",
}

/// Of the computations of one run.
pub fn detect(computations: &[Rc<Computation>]) -> Vec<Finding> {
    let mut first_alike = HashMap::new();
    let mut findings = Vec::new();
    let is_unordered = |it: &&Rc<Computation>| it.module().has_unordered_map();
    for later in computations.iter().filter(is_unordered) {
        let mut sorting = later.rewrite;
        sorting.sort_maps = true;
        let sorted = mixer::data(later.module().reserialized(&sorting));
        let first = *first_alike.entry(sorted).or_insert(later);
        if later.serialized.is_none() {
            findings.push(at_random(later));
        }
        let changes = first.module().diff(later.module()).changes;
        if changes.iter().any(|it| it.kind == HloChangeKind::MapOrder) {
            findings.push(between(first, later));
        }
    }
    findings
}

pub fn at_random(computation: &Computation) -> Finding {
    let summary = "A user computation has a map of several entries, which this release hashes in \
                   another order at each load.";
    CAUSE.finding(summary).place("file", &computation.file)
}

pub fn between(first: &Computation, later: &Computation) -> Finding {
    let summary = "Two user computations differ only in the order of a map. torch-xla 2.2 to 2.5 \
                   miss on that; 2.6 and later sort the maps and hit.";
    let mut finding = CAUSE.finding(summary);
    if later.rewrite.sort_maps && later.source.is_firm() {
        finding.severity = Severity::Note;
        finding.remedy = "Nothing needs to change on this release.".into();
    }
    finding.place("file", [&first.file, &later.file])
}
