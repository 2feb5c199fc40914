use crate::prelude::*;

cause! {
    id: "difference-ignored",
    severity: Note,
    title: "Differences outside the key",
    explanation: "These differ between the runs, and are left out of the key on purpose.",
    fix: "No change is needed.",
}

const MAX_SHOWN: usize = 6;

/// For a pair in which no entry differs.
pub fn detect(case: &Case) -> Option<Finding> {
    let is_complete = |it: &JaxLookup| it.chain.entries.iter().all(|it| it.digest.is_some());
    let summary = "The runs differ in things that are rightly left out of the key.";
    let shown = case.ignored.iter().take(MAX_SHOWN);
    let show = |all: Finding, it: &ValueChange| all.setting(&it.name, it.values.each_ref());
    let finding = shown.fold(CAUSE.finding(summary), show);
    (!case.ignored.is_empty() && is_complete(case.a) == is_complete(case.b)).then_some(finding)
}
