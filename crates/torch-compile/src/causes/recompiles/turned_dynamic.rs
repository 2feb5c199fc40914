use whymiss_model::prelude::*;
use whymiss_model::{Compile, Manner, distinct, grouped};

use crate::about::CAPTURE_COMMAND;

cause! {
    id: "turned-dynamic",
    severity: Note,
    title: "A size or a number changed once",
    explanation: "torch first compiles for the exact sizes and numbers. When one changes, it compiles once more, for \
        any value. Neither a log nor a capture with --no-ir shows whether that worked.",
    fix: "If it goes on, this command shows why.",
}

/// A tree of guards shows that the value is dynamic, and then there is nothing to say.
pub fn detect(compiles: &[Compile]) -> Vec<Finding> {
    let presumed = compiles.iter().filter(|it| {
        it.manner == Manner::ByDesign && it.signature.is_none() && it.stated.is_some()
    });
    let presumed = presumed.filter(|it| it.result != whymiss_report::CompileResult::GaveUp);
    let finding = |alike: Vec<&Compile>| {
        let stated = alike.iter().filter_map(|it| it.stated.as_deref()).flatten();
        let paths = distinct(
            stated
                .filter(|it| crate::assemble::intent::may_turn_dynamic(it))
                .map(|it| format!("`{}`", it.path)),
        );
        let summary = format!(
            "{} compiled again when {} changed. If that happened only once, it is by design: torch then makes it dynamic.",
            alike[0].function.name,
            words::list(paths, 3)
        );
        let finding = CAUSE.finding(summary).command(CAPTURE_COMMAND);
        let finding = match alike[0].start {
            None => finding,
            // Or a run with times would be called healthy, on a presumption.
            Some(_) => Finding {
                severity: Severity::Warning,
                ..finding
            }
            .advice("A capture without --no-ir shows whether it did."),
        };
        finding.of_compiles(alike)
    };
    grouped(presumed, |it| &it.function.name)
        .into_iter()
        .map(finding)
        .collect()
}
