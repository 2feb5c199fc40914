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
    let ids = alone.iter().map(|it| it.lookup.id).collect_vec();
    let is_alone = |it: &&&Inspected| ids.binary_search(&it.lookup.id).is_ok();
    let (mut at_start, mut at_end) = (0, 0);
    for rank in all.chunk_by(|a, b| a.lookup.rank == b.lookup.rank) {
        let from_start = rank.iter().take_while(is_alone).count();
        let from_end = rank.iter().rev().take_while(is_alone).count();
        // A rank that the other run lacks altogether is no cut.
        if from_start < rank.len() {
            at_start += from_start * usize::from(extent.may_lack_start);
            at_end += from_end * usize::from(!extent.open_ends.is_empty());
        }
    }
    let edge = match at_end {
        0 => "begins after",
        _ => "ends before",
    };
    let lookups = words::count(alone.len(), "lookup");
    let summary = format!(
        "The log of the {which} run may be cut short: it {edge} {lookups} that the other made."
    );
    (at_start + at_end == alone.len()).then(|| CAUSE.finding(summary).about(ids))
}
