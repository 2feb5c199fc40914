use whymiss_model::Compile;
use whymiss_model::prelude::*;
use whymiss_report::{CompileResult, End};

cause! {
    id: "job-ended-early",
    severity: Warning,
    title: "The job did not finish",
    explanation: "It failed, was killed or is still running, so the evidence lacks whatever it would have compiled later. \
        No gate passes on it, and nothing is called fixed.",
    fix: "Run it to its end. A few steps are enough.",
    scope: Scope::Doubt,
}

pub fn detect(extent: &whymiss_model::Extent, compiles: &[Compile]) -> Option<Finding> {
    let (how, result) = match extent.end {
        _ if extent.is_running => ("is still running", CompileResult::Unfinished),
        End::Failed => ("failed", CompileResult::Failed),
        End::Killed => ("was killed", CompileResult::Unfinished),
        End::Finished | End::Unknown => return None,
    };
    Some(match compiles.last().filter(|it| it.result == result) {
        Some(last) => {
            let summary = format!("The job {how}, in a compile of {}.", last.function.name);
            CAUSE.finding(summary).called_at(last)
        }
        None => CAUSE.finding(format!("The job {how}, so later compiles may be missing.")),
    })
}
