use whymiss_ingest::failure::Failure::{self, *};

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
    let error = lookup.ended_by(Why::CannotOpen)?;
    let advice = match Failure::of(error) {
        Some(NoBucketPackage) => &bucket_advice(error, lookup),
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
    let summary =
        "Neither read nor written: the cache could not be opened, and JAX does not try again.";
    Some(CAUSE.finding(summary).advice(advice.to_owned()))
}

fn bucket_advice(error: &str, lookup: &JaxLookup) -> String {
    let logged = || lookup.inputs.logged_options.shown.directory.clone();
    let directory = lookup.parts.option(CACHE_DIR).or_else(logged);
    let needed = BUCKETS.iter().find(|(scheme, package, _)| {
        // `pathlib` folds the two slashes into one.
        let start = &scheme[..scheme.len() - 1];
        error.contains(package) || directory.as_ref().is_some_and(|it| it.starts_with(start))
    });
    let command =
        |&(scheme, _, all): &_| format!("`pip install {all}` for a directory in {scheme}");
    let buckets = needed.map_or(&BUCKETS[..2], std::slice::from_ref);
    let commands = buckets.iter().map(command).join(", or ");
    format!("Run {commands}, and start again.")
}
