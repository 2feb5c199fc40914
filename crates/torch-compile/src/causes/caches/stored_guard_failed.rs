use whymiss_explain::causes::same_key_not_found;

use crate::prelude::*;

cause! {
    id: "stored-guard-failed",
    severity: Cause,
    title: "Same key, but a shape guard failed",
    explanation: "An entry for dynamic sizes holds only within the range that Inductor compiled it for. torch stores \
        another beside it.",
    fix: "Fill the cache with inputs on both sides of the guard. The new entry serves the next launch.",
    supersedes: &[&same_key_not_found::CAUSE],
}

pub fn detect(lookup: &TorchLookup) -> Option<Finding> {
    let (key, attempt, function) = (lookup.own(), &lookup.attempt, &lookup.function);
    // Within a launch, this is the recompile that has a finding of its own.
    if !key.is_guard_miss() || !attempt.failures.is_empty() {
        return None;
    }
    let summary = format!("The cache has {function} under this key, but for other sizes.");
    let guard = key.cache_status_guard_expr.as_deref().map(source::path);
    let finding = CAUSE.finding(summary).program("the entry needs", guard);
    let leaves = attempt.signature.iter().flat_map(|it| &it.leaves);
    let dynamic = leaves.filter(|it| it.dynamic != 0).take(3);
    let shown = dynamic.map(|it| (&it.path, it.shown(ChangeKind::Shape)));
    Some(shown.fold(finding, |all, (path, shape)| all.program(path, &*shape)))
}
