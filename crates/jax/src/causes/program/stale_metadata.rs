use whymiss_jax_program::ChangeKind;

use crate::prelude::*;

cause! {
    id: "stale-metadata",
    severity: Note,
    title: "A hit keeps the old source locations",
    explanation: "Locations are not hashed but are stored, so profiles and error messages from a \
        cached executable point at the lines of the run that compiled it.",
    fix: "If that misleads, empty the cache or set \
        JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY=true.",
    edits: &[["JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY", "true"]],
}

/// For a change between two programs that have one digest.
pub fn detect(change: &Change) -> Option<Finding> {
    let summary = "The source locations differ. They are not hashed, so a hit keeps the old ones.";
    let finding = CAUSE.finding(summary).entry(entry::COMPUTATION);
    (change.kind == ChangeKind::Locations)
        .then(|| finding.place("location", [&change.a, &change.b]))
}
