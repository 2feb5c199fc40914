use crate::prelude::*;

cause! {
    id: "pgle-keys",
    severity: Note,
    title: "Two keys for one compile",
    explanation: "PGLE keeps the profiled executable under a key of its own, and prefers it.",
    fix: "The first runs use the plain key; the other is written once profiling is done.",
    affects: "0.4.29 and later",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::OtherPgleKey)?;
    Some(CAUSE.finding("With PGLE, JAX computes two keys for a compile, and used the other one."))
}
