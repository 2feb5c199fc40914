use crate::prelude::*;

cause! {
    id: "directory-too-late",
    severity: Cause,
    title: "Cache directory set too late",
    explanation: "What is compiled before the directory is set is not cached. Up to 0.5.0, nothing \
        after it is either.",
    fix: "Set JAX_COMPILATION_CACHE_DIR in the environment, or set the option before anything \
        that makes an array, imports included.",
    steps: &[
        Step::Before(whymiss_release::jax::OPENS_CACHE_LATE, "a later directory is used only after compilation_cache.reset_cache()."),
    ],
    affects: "0.4.21 and later",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::DirectoryTooLate)?;
    Some(CAUSE.finding(
        "Neither read nor written: the cache directory was set too late, after the first \
         compile.",
    ))
}

/// For a script that makes an array before it sets the directory.
pub fn of_script(release: Option<Release>) -> Option<Finding> {
    const LEAD: &str = "The cache directory is set after the first array is made";
    match release.map(|it| whymiss_release::jax::OPENS_CACHE_LATE.contains(it)) {
        Some(true) => None,
        Some(false) => Some(CAUSE.finding(format!("{LEAD}, so this release never uses it."))),
        None => Some(CAUSE.finding(format!("{LEAD}, so JAX before 0.5.1 never uses it."))),
    }
}
