use crate::key::tree;
use crate::prelude::*;

cause! {
    id: "torch-inputs-changed",
    severity: Cause,
    title: "Inputs are shared or donated differently",
    explanation: "After the roots come the parameter sequence, which says which inputs share a \
        buffer, and the buffers that are donated. Scalars of equal value share one, and from 2.6 \
        an update in place donates one.",
    fix: "Pass scalars that may become equal as tensors, and update the same tensors in place in \
        both runs.",
    affects: "torch-xla 2.2 to 2.9",
}

/// The inputs of a changed graph differ as a matter of course, so they are not reported with it.
pub fn detect(pair: Pair) -> Option<Finding> {
    let tails = pair.both(GraphLookup::firm_tail)?;
    if !pair.has_same(|it| it.graph.roots.as_ref()) && !pair.has_same(|it| it.graph.tensors) {
        return None;
    }
    let finding = |name, summary, [old, new]: [&Vec<usize>; 2]| {
        let finding = CAUSE.finding(summary).entry(name);
        (old != new).then(|| finding.program(name, [tree::numbers(old), tree::numbers(new)]))
    };
    let sharing = "The graph's inputs share buffers differently, as when two scalars are equal in \
                   only one run.";
    let donating = "The runs donate different inputs, as when only one updates a tensor in place.";
    finding(entry::SEQUENCE, sharing, tails.map(|it| &it.sequence))
        .or_else(|| finding(entry::DONORS, donating, tails.map(|it| &it.donors)))
}

/// For graphs of which the hashes after the roots could not be solved.
pub fn of_hashes(pair: Pair) -> Option<Finding> {
    pair.both(|it| it.graph.key)?;
    if !pair.has_same(|it| it.graph.tensors) || pair.both(GraphLookup::firm_tail).is_some() {
        return None;
    }
    let summary = "The hashes agree up to the last root, so the runs differ in which inputs share \
                   a buffer, in which are donated, or in auto-sharding.";
    let finding = CAUSE.finding(summary).entry(entry::SEQUENCE);
    Some(match pair.changed(|it| it.graph.input_count) {
        Some(counts) => finding.fact("buffers", counts.map(|it| it.to_string())),
        None => finding,
    })
}
