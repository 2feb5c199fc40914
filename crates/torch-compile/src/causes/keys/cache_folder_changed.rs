use whymiss_explain::causes::same_key_not_found;

use crate::prelude::*;

cause! {
    id: "cache-folder-changed",
    severity: Cause,
    title: "Another cache folder",
    explanation: "The caches are in TORCHINDUCTOR_CACHE_DIR, or else in the temporary folder, which a new container or \
        node does not keep.",
    fix: "Set TORCHINDUCTOR_CACHE_DIR to one folder that outlives the job.",
    supersedes: &[&same_key_not_found::CAUSE],
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let [a, b] = case.lookups.map(|it| it.attempt.folder.as_deref());
    let is_other = case.is_same_key && case.keys[1].is_miss() && a? != b?;
    let summary = "The key is the same, but the launches use different cache folders.";
    is_other.then(|| CAUSE.finding(summary).place("folder", [a, b]))
}
