use crate::prelude::*;

cause! {
    id: "too-quick",
    severity: Cause,
    title: "Compiled too quickly to be written",
    explanation: "By default JAX stores only what took a second or more to compile.",
    fix: "To cache these too, set JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0, or \
        jax_persistent_cache_min_compile_time_secs if the program sets that.",
    is_routine: true,
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::TooQuick)?;
    Some(CAUSE.finding(
        "Compiles that were quicker than jax_persistent_cache_min_compile_time_secs were not cached.",
    ))
}
