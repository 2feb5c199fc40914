use crate::prelude::*;

cause! {
    id: "entry-was-evicted",
    severity: Cause,
    title: "The entry had been evicted",
    explanation: "The log shows this very key being deleted to keep the cache within its limit.",
    fix: "Raise jax_compilation_cache_max_size above what one run writes, or set \
        JAX_COMPILATION_CACHE_MAX_SIZE=-1 for no limit.",
    affects: "0.4.30 and later",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::Evicted)?;
    Some(CAUSE.finding("The entry was in the cache, and was evicted before this lookup."))
}
