use whymiss_explain::causes::same_key_not_found;

use crate::prelude::*;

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
    let (later, key) = (case.lookups[1], case.lookups[1].own());
    let is_plain_miss = key.is_miss() && !key.is_guard_miss() && !later.awaits_backward();
    let is_alone = key.cache == Cache::Autograd && later.attempt.is_served_by(Cache::FxGraph);
    let function = (case.is_same_key && is_plain_miss && is_alone).then_some(case.function)?;
    Some(CAUSE.finding(format!(
        "AOTAutograd's key for {function} is the same, but the first launch stored no entry for it."
    )))
}
