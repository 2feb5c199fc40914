use crate::prelude::*;

cause! {
    id: "contents-checked",
    severity: Cause,
    title: "A miss forced by the contents check",
    explanation: "The check compiles every key once in each process, to compare the results.",
    fix: "Set JAX_COMPILATION_CACHE_CHECK_CONTENTS=false; the check is for debugging the cache.",
    affects: "0.9.1 and later",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::Checking)?;
    Some(CAUSE.finding(
        "The entry was there, but jax_compilation_cache_check_contents made JAX compile again.",
    ))
}
