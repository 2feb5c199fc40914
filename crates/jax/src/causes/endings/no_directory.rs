use crate::prelude::*;

cause! {
    id: "no-directory",
    severity: Cause,
    title: "No cache directory",
    explanation: "The persistent cache is off until it has a directory. JAX logs a miss all the \
        same.",
    fix: "Give JAX a directory.",
    steps: &[
        Step::Within(since(0, 4, 21), "set JAX_COMPILATION_CACHE_DIR=$HOME/jax_cache, or jax_compilation_cache_dir at the \
            top of the program."),
        Step::Before(since(0, 4, 21), "call compilation_cache.initialize_cache(path) first."),
        Step::Before(whymiss_release::jax::OPENS_CACHE_LATE, "a directory that the program sets after the first compile, even one made by an \
            import, is not used."),
    ],
    helps_next_launch: true,
    is_routine: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::NoDirectory)?;
    Some(CAUSE.finding(
        "JAX has no cache directory (JAX_COMPILATION_CACHE_DIR), so every launch compiles anew.",
    ))
}
