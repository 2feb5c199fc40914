use whymiss_explain::causes::same_key_not_found;
use whymiss_model::prelude::*;

use crate::assemble::lookups::TorchLookup;
use crate::guards::source;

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
    let state = &lookup.own().looked.as_ref()?.state;
    // Within a launch, this is the recompile that has a finding of its own.
    let is_first = lookup.attempt.failures.is_empty();
    state
        .cache_status_detailed
        .as_deref()
        .filter(|it| *it == "guard_miss" && is_first)?;
    let finding = CAUSE.finding(format!(
        "The cache has {} under this key, but for other sizes.",
        lookup.function
    ));
    let finding = finding.program(
        "the entry needs",
        state.cache_status_guard_expr.as_deref().map(source::path),
    );
    let tensors = lookup
        .attempt
        .signature
        .iter()
        .flat_map(|it| &it.leaves)
        .filter(|it| it.dynamic != 0);
    Some(tensors.take(3).fold(finding, |all, it| {
        all.program(&it.path, &*it.shown(whymiss_report::ChangeKind::Shape))
    }))
}
