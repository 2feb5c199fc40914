use whymiss_jax_read::logs::message::Kind;

use crate::prelude::*;

cause! {
    id: "entries-evicted",
    severity: Warning,
    title: "Entries were evicted",
    explanation: "With a size limit, each write deletes the entries that were used longest ago.",
    fix: "Raise jax_compilation_cache_max_size above what one run writes, or set \
        JAX_COMPILATION_CACHE_MAX_SIZE=-1 for no limit.",
    affects: "0.4.30 and later",
}

pub fn detect(Member { process, .. }: &Member) -> Option<Finding> {
    let evicted: Vec<_> = process.notices(Kind::Evicted).collect();
    let limit = evicted.first()?.limit.as_deref().unwrap_or("?");
    let summary = "The cache is at its size limit, so writing new entries deleted older ones.";
    let modules = words::list(evicted.iter().filter_map(|it| it.module.as_deref()), 5);
    let finding = CAUSE.finding(summary).program("evicted", modules);
    Some(finding.fact("target size", format!("{limit} bytes")))
}
