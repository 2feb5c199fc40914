use crate::prelude::*;

cause! {
    id: "cache-disabled",
    severity: Cause,
    title: "The cache is disabled",
    explanation: "With jax_enable_compilation_cache off, nothing is read or written. From 0.4.31 \
        to 0.12.1 its value at the first compile holds for the process.",
    fix: "Set JAX_ENABLE_COMPILATION_CACHE=true, and remove any line of the program that turns \
        jax_enable_compilation_cache off.",
    affects: "0.4.21 and later",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::CacheDisabled)?;
    Some(CAUSE.finding("Neither read nor written: jax_enable_compilation_cache is off."))
}
