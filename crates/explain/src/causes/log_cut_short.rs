use whymiss_model::prelude::*;
use whymiss_model::{Extent, Inspected};

cause! {
    id: "log-cut-short",
    severity: Warning,
    title: "A log may be cut short",
    explanation: "One log lacks only the first or the last lookups of the other, and has no line \
        that shows its process starting or ending. The rest may not have been copied.",
    fix: "Load the whole log of each run. If it is whole, the job stopped there.",
}

/// `alone` are those of `all` that the other run lacks. `which` and `extent` are of the other run.
pub fn detect(
    alone: &[&Inspected],
    all: &[&Inspected],
    which: &str,
    extent: &Extent,
) -> Option<Finding> {
    alone.first()?;
    let is_alone = |it: &Inspected| {
        alone
            .binary_search_by_key(&it.lookup.id, |it| it.lookup.id)
            .is_ok()
    };
    let (mut at_start, mut at_end) = (0, 0);
    for rank in all.chunk_by(|a, b| a.lookup.rank == b.lookup.rank) {
        let from_start = rank.iter().take_while(|it| is_alone(it)).count();
        // A rank that the other run lacks altogether is no cut.
        if from_start < rank.len() {
            at_start += if extent.may_lack_start { from_start } else { 0 };
            let from_end = rank.iter().rev().take_while(|it| is_alone(it)).count();
            at_end += if extent.open_ends.is_empty() {
                0
            } else {
                from_end
            };
        }
    }
    let edge = if at_end > 0 {
        "ends before"
    } else {
        "begins after"
    };
    let lookups = words::count(alone.len(), "lookup");
    let summary = format!(
        "The log of the {which} run may be cut short: it {edge} {lookups} that the other made."
    );
    (at_start + at_end == alone.len()).then(|| {
        CAUSE
            .finding(summary)
            .about(alone.iter().map(|it| it.lookup.id))
    })
}
