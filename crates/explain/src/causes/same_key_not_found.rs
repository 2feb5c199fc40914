use whymiss_model::prelude::*;
use whymiss_report::Lookup;

cause! {
    id: "same-key-not-found",
    severity: Cause,
    title: "Same key, but no entry",
    explanation: "The first run hit or wrote this key and the second missed it, so the second did \
        not see the same files.",
    fix: "Check that both runs use one directory, that it outlives the job (containers and \
        node-local disks do not), and that nothing evicts or deletes entries between them.",
}

/// For two lookups with one key.
pub fn detect([a, b]: [&Lookup; 2]) -> Option<Finding> {
    let summary = "The key is the same in both runs, yet the second run did not find the entry.";
    let was_stored = matches!(a.outcome, Outcome::Miss | Outcome::Hit);
    (was_stored && b.outcome == Outcome::Miss).then(|| CAUSE.finding(summary))
}
