use super::fields::{claim, is_cache_path};
use crate::prelude::*;

cause! {
    id: "cache-path-changed",
    severity: Cause,
    title: "The cache directory moved",
    explanation: "JAX puts a path under the cache directory into the option \
        xla_gpu_per_fusion_autotune_cache_dir, on every platform, and hashes it as spelled. A \
        cache that is copied or mounted elsewhere misses.",
    fix: "Use one path in both runs, or set JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES=none in \
        both.",
    steps: &[
        Step::Upgrade(since(0, 11, 0), "which by default leaves the path out."),
    ],
    affects: "0.4.36 to 0.10.2; later, only with XLA's kernel cache turned on",
    edits: &[["JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES", "none"]],
    supersedes: &[&crate::causes::forecasts::cache_path_in_key::CAUSE],
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let summary = "The cache directory's path is part of the key, and it differs.";
    claim(fields, &CAUSE, is_cache_path, |_| summary.into())
}
