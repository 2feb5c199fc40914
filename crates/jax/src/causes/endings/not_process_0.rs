use crate::prelude::*;

cause! {
    id: "not-process-0",
    severity: Cause,
    title: "Only process 0 writes",
    explanation: "The other processes hit only what process 0 stored, under the same key and where \
        they can see it.",
    fix: "On a first run this is expected. Otherwise put the cache on storage that all hosts \
        share, and check that this process has the keys of process 0.",
    affects: "0.4.19 and later",
    is_routine: true,
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::NotProcessZero)?;
    let summary = "Not written: only process 0 writes to the cache, and another process missed.";
    Some(CAUSE.finding(summary))
}
