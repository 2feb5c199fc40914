use whymiss_model::prelude::*;
use whymiss_report::Problem;

cause! {
    id: "evidence-incomplete",
    severity: Warning,
    title: "The evidence is incomplete",
    explanation: "A file was cut short, could not be read or passed a limit, or the capture script \
        could not record every lookup. What was read is shown, but the runs are not called the \
        same, since they may differ in the rest.",
    fix: "Load the whole file, or record the run again: with room on the disk, and with fewer \
        steps if it passed a limit. Leave out a file that is not of this run.",
    scope: Scope::Doubt,
}

const MAX_LISTED: usize = 6;

/// `losses` are the problems because of which lookups may be missing.
pub fn detect<'a>(losses: impl Iterator<Item = &'a Problem>) -> Option<Finding> {
    let losses: Vec<&Problem> = losses.unique().collect();
    let file = &losses.first()?.file;
    let others = match losses.iter().map(|it| &it.file).unique().count() - 1 {
        0 => String::new(),
        more => format!(" and {}", words::count(more, "other file")),
    };
    let summary =
        format!("The evidence is incomplete: compiles may be missing from {file}{others}.");
    let listed = losses.iter().take(MAX_LISTED);
    Some(listed.fold(CAUSE.finding(summary), |all, it| {
        all.message(&it.file, &it.message)
    }))
}
