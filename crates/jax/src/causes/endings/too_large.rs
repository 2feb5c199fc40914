use crate::prelude::*;

cause! {
    id: "too-large",
    severity: Cause,
    title: "Entry larger than the whole cache",
    explanation: "An entry above the cache's size limit is dropped. A limit of 0 drops all.",
    fix: "Raise jax_compilation_cache_max_size, which is in bytes, or set \
        JAX_COMPILATION_CACHE_MAX_SIZE=-1 for no limit.",
    affects: "0.4.30 and later",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::TooLarge)?;
    let summary = "Not written: the entry alone is larger than jax_compilation_cache_max_size.";
    Some(CAUSE.finding(summary))
}
