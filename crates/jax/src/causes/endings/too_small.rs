use crate::prelude::*;

cause! {
    id: "too-small",
    severity: Cause,
    title: "Entry too small to be written",
    explanation: "The compressed entry is below the least size that JAX was told to store.",
    fix: "Set JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES=-1, or \
        jax_persistent_cache_min_entry_size_bytes if the program sets that.",
    affects: "0.4.24 and later",
    is_routine: true,
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::TooSmall)?;
    Some(CAUSE.finding(
        "Not written: the entry is smaller than jax_persistent_cache_min_entry_size_bytes.",
    ))
}
