use whymiss_model::Manner;

use crate::assemble::intent::may_turn_dynamic;
use crate::prelude::*;

cause! {
    id: "turned-dynamic",
    severity: Note,
    title: "A size or a number changed once",
    explanation: "torch first compiles for the exact sizes and numbers. When one changes, it compiles once more, for \
        any value. Neither a log nor a capture with --no-ir shows whether that worked.",
    fix: "If it goes on, this command shows why.",
}

/// A tree of guards shows that the value is dynamic, and then there is nothing to say.
pub fn detect(compiles: &[Compile]) -> impl Iterator<Item = Finding> {
    let presumed = compiles.iter().filter(|it| {
        let has_only_reasons = it.signature.is_none() && it.stated.is_some();
        has_only_reasons && it.manner == Manner::ByDesign && it.result != CompileResult::GaveUp
    });
    let functions = grouped(presumed, |it| &it.function.name);
    functions.into_iter().map(finding)
}

fn finding(alike: Vec<&Compile>) -> Finding {
    let stated = alike.iter().filter_map(|it| it.stated.as_deref()).flatten();
    let changes = stated.filter(|it| may_turn_dynamic(it));
    let paths = words::list(changes.map(|it| format!("`{}`", it.path)).unique(), 3);
    let mut finding = CAUSE.finding(format!(
        "{} compiled again when {paths} changed. If that happened only once, it is by design: torch then makes it dynamic.",
        alike[0].function.name,
    ));
    // Or a run with times would be called healthy, on a presumption.
    if alike[0].start.is_some() {
        finding.severity = Severity::Warning;
        finding.remedy = "A capture without --no-ir shows whether it did.".into();
    }
    finding.command(CAPTURE_COMMAND).of_compiles(alike)
}
