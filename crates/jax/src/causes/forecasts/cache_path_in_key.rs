use whymiss_jax_key::options::CACHE_PATHS;

use crate::prelude::*;

cause! {
    id: "cache-path-in-key",
    severity: Warning,
    title: "The cache directory's path is in the key",
    explanation: "The entries will be found only while the directory keeps this very spelling.",
    fix: "If the cache is ever copied or mounted elsewhere, set \
        JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES=none.",
    steps: &[
        Step::Upgrade(since(0, 11, 0), "which by default leaves the path out."),
    ],
    affects: "0.4.36 to 0.10.2; later, only with XLA's kernel cache turned on",
    is_routine: true,
    edits: &[["JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES", "none"]],
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let options = value(&parts.options).filter(|_| parts.version.is_some())?;
    let hashed = CACHE_PATHS.into_iter().filter(|it| !parts.rules.clears(it));
    let mut paths = hashed.map(|field| (field, options.bytes(&parts.schema, field)));
    let (field, path) = paths.find(|(_, path)| !path.is_empty())?;
    let summary = "The cache directory's path is part of the key, so the same entries under \
                   another path will miss.";
    let finding = CAUSE.finding(summary).entry(entry::OPTIONS);
    Some(finding.place(field, &*String::from_utf8_lossy(path)))
}
