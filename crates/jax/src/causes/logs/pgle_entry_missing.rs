use whymiss_jax_read::logs::message::Kind;

use crate::prelude::*;

cause! {
    id: "pgle-entry-missing",
    severity: Warning,
    title: "No PGLE-optimised entry",
    explanation: "The run that filled the cache did not execute these modules often enough to \
        profile them, or did not reach them.",
    fix: "Fill the cache on GPU with JAX_ENABLE_PGLE=1 and more steps than \
        jax_pgle_profiling_runs.",
    affects: "0.5.1 and later",
}

pub fn detect(Member { process, .. }: &Member) -> Option<Finding> {
    let misses = process.notices(Kind::PgleMiss);
    let modules = words::list(misses.filter_map(|it| it.module.as_deref()), 5);
    let summary = "JAX was told to expect PGLE-optimised entries, and some are not in the cache.";
    (!modules.is_empty()).then(|| CAUSE.finding(summary).program("modules", modules))
}
