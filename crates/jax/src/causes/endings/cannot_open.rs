use whymiss_ingest::failure::Failure;
use whymiss_ingest::failure::Failure::*;

use super::ended_by;
use crate::prelude::*;

cause! {
    id: "cannot-open",
    severity: Cause,
    title: "The cache cannot be opened",
    explanation: "JAX warns once, as if of one entry, and then runs without a cache. A missing \
        package, a path that is a file and a lack of rights each get advice of their own.",
    fix: "If the error does not say what to fix, run again with \
        JAX_RAISE_PERSISTENT_CACHE_ERRORS=1 to see the traceback.",
}

/// By a bucket's scheme: the package that reaches it, and what to install for that.
const BUCKETS: &[(&str, &str, &str)] = &[
    ("gs://", "gcsfs", "'etils[epath-gcs]'"),
    ("s3://", "s3fs", "'etils[epath-s3]'"),
    ("az://", "adlfs", "'etils[epath]' adlfs"),
];

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    ended_by(lookup, Reason::CannotOpen).map(|error| finding(lookup, error))
}

pub fn finding(lookup: &JaxLookup, error: &str) -> Finding {
    let set = lookup
        .parts
        .config
        .option(CACHE_DIR, lookup.parts.rules.release);
    let directory = set.or_else(|| lookup.inputs.logged_options.shown.directory.clone());
    let summary =
        "Neither read nor written: the cache could not be opened, and JAX does not try again.";
    CAUSE
        .finding(summary)
        .advice(advice(error, directory.as_deref()))
}

fn advice(error: &str, directory: Option<&str>) -> String {
    let advice = match Failure::of(error) {
        Some(NoBucketPackage) => return bucket_advice(error, directory),
        Some(NoFilelock) => {
            "Run `pip install filelock`, which jax_compilation_cache_max_size needs, or unset that \
             limit."
        }
        Some(NotADirectory) => {
            "The path is a file, or leads through one. Give jax_compilation_cache_dir a directory."
        }
        Some(NoPermission) => {
            "Give this process the right to create, read and write the cache directory, or choose \
             another."
        }
        Some(NoSpace) => "Make room on the cache directory's disk.",
        _ => CAUSE.fix,
    };
    advice.into()
}

fn bucket_advice(error: &str, directory: Option<&str>) -> String {
    // `pathlib` folds the two slashes into one.
    let needs = |(scheme, package, _): &&(&str, &str, &str)| {
        error.contains(package)
            || directory.is_some_and(|it| it.starts_with(&scheme[..scheme.len() - 1]))
    };
    let command = |(scheme, _, packages): &(&str, &str, &str)| {
        format!("`pip install {packages}` for a directory in {scheme}")
    };
    match BUCKETS.iter().find(needs) {
        Some(bucket) => format!("Run {}, and start again.", command(bucket)),
        None => format!(
            "Run {}, or {}, and start again.",
            command(&BUCKETS[0]),
            command(&BUCKETS[1])
        ),
    }
}
