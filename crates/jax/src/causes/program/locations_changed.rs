use crate::prelude::*;

cause! {
    id: "locations-changed",
    severity: Cause,
    title: "Source locations changed",
    explanation: "With jax_compilation_cache_include_metadata_in_key, every file name, line and \
        column is hashed.",
    fix: "Set JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY=false, or run from the same paths and \
        the same lines.",
    edits: &[["JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY", "false"]],
    supersedes: &[&crate::causes::forecasts::locations_in_key::CAUSE],
}

pub fn finding() -> Finding {
    CAUSE.finding(format!(
        "Only source locations differ, and {INCLUDE_METADATA} puts them in the key."
    ))
}
