use crate::prelude::*;

cause! {
    id: "found-not-used",
    severity: Cause,
    title: "Entry found, but not used",
    explanation: "Either loading failed and the warning was hidden, or \
        jax_compilation_cache_check_contents is on. Python shows a repeated warning only once.",
    fix: "Run again with JAX_RAISE_PERSISTENT_CACHE_ERRORS=1 to see the error.",
    affects: "0.4.30 and later",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::FoundNotUsed)?;
    Some(CAUSE.finding("The entry's file was there, yet JAX compiled, and the log shows no error."))
}
