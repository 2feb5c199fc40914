use whymiss_explain::causes::same_key_not_found;
use whymiss_model::prelude::*;

use super::case::Case;
use crate::key::Cache;

cause! {
    id: "autograd-entry-not-stored",
    severity: Cause,
    title: "AOTAutograd's entry was never stored",
    explanation: "Inductor's entry was found, so the folder is right. AOTAutograd stores its own last, and skips one \
        that it cannot pickle.",
    fix: "Let the first launch run to its end. If it did, TORCH_LOGS=+torch._functorch._aot_autograd.autograd_cache says why the entry was skipped.",
    supersedes: &[&same_key_not_found::CAUSE],
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let later = case.lookups[1];
    let is_plain_miss = later
        .own()
        .looked
        .as_ref()?
        .state
        .cache_status_detailed
        .as_deref()
        != Some("guard_miss")
        && later.own().is_miss();
    let is_alone = later.own().cache == Cache::Autograd
        && later.attempt.is_served_by(Cache::FxGraph)
        && !later.awaits_backward();
    (case.is_same_key && is_plain_miss && is_alone).then(|| {
        CAUSE.finding(format!(
            "AOTAutograd's key for {} is the same, but the first launch stored no entry for it.",
            case.function()
        ))
    })
}
