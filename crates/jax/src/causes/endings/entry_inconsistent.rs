use crate::prelude::*;

cause! {
    id: "entry-inconsistent",
    severity: Cause,
    title: "One key, two executables",
    explanation: "Either something outside the key affects the compiler, or only debug information \
        differs, as when a function is compiled from another line.",
    fix: "Write the entry to an empty directory, and compare the two files with `whymiss diff`. To \
        use the stored one, set JAX_COMPILATION_CACHE_CHECK_CONTENTS=false.",
    affects: "0.9.1 and later",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::Inconsistent)?;
    Some(CAUSE.finding(
        "jax_compilation_cache_check_contents found that a fresh compile differs from the entry \
         with its key.",
    ))
}
