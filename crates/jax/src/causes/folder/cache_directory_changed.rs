use whymiss_explain::causes::{same_key, same_key_not_found};

use crate::causes::evidence::difference_ignored;
use crate::prelude::*;

cause! {
    id: "cache-directory-changed",
    severity: Cause,
    title: "The runs use different cache directories",
    explanation: "An entry is found only in the directory that it was written to. One under a \
        temporary or per-run folder is new at each launch.",
    fix: "Give every launch the same directory. Set JAX_COMPILATION_CACHE_DIR, and remove any line \
        of the program that sets jax_compilation_cache_dir to a path of its own.",
    supersedes: &[&same_key::CAUSE, &same_key_not_found::CAUSE, &difference_ignored::CAUSE],
}

/// For a later lookup that missed.
pub fn detect(case: &Case) -> Option<Finding> {
    let [a, b] = [case.a, case.b].map(directory);
    let [a, b] = [a?, b?].map(|it| it.trim_end_matches('/').to_owned());
    let has_missed = matches!(case.b.ending().outcome, Outcome::Miss | Outcome::NotWritten);
    let summary = "The runs use different cache directories, so the second run found none of the first one's entries.";
    (a != b && has_missed && case.open.is_empty())
        .then(|| CAUSE.finding(summary).place("cache directory", [a, b]))
}

fn directory(lookup: &JaxLookup) -> Option<String> {
    let logged = lookup.ending().directory.clone();
    logged.or_else(|| lookup.parts.option(CACHE_DIR))
}
