use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, names};
use whymiss_report::ChangeKind;

use crate::about::CAPTURE_COMMAND;
use crate::assemble::attempt_of;

cause! {
    id: "recompile-limit",
    severity: Cause,
    title: "The limit on recompiles was met",
    explanation: "After 8 compiles of one function, a call that none of them serves runs uncompiled, or fails under \
        fullgraph=True. Raising the limit is right only for a small, known number of variants.",
    fix: "If these variants are all meant, raise torch._dynamo.config.recompile_limit to their number.",
}

const NO_REASON: &str = "This command shows what changes at each call.";

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let limit = attempt_of(all.gave_up.as_ref()?)?.limit?;
    let most = limit.most.map(|it| format!(" of {it}")).unwrap_or_default();
    let outcome = if limit.is_fatal {
        "which raised an error"
    } else {
        "and new calls now run uncompiled"
    };
    let clause = format!("it met torch's limit{most}, {outcome}");
    let modes = all
        .of(&[ChangeKind::Mode])
        .filter(|it| it.len() == all.series.len() && all.same_programs == 0);
    let reason = match modes {
        // One switch does not account for all the compiles, of which a warning explains only the last.
        Some(modes) if all.unexplained > 0 => CAUSE
            .reason(
                format!("the last time, {} changed; {clause}", names(&modes)),
                &modes,
            )
            .with(|it| it.advice(NO_REASON).command(CAPTURE_COMMAND)),
        Some(modes) => CAUSE.reason(
            format!(
                "it has a variant for each value of {}; {clause}",
                names(&modes)
            ),
            &modes,
        ),
        None if all.series.is_empty() => CAUSE
            .reason(clause, &[])
            .with(|it| it.advice(NO_REASON).command(CAPTURE_COMMAND)),
        None => CAUSE
            .reason(clause, &[])
            .with(|it| it.advice("Raise recompile_limit only if the variants are few and known.")),
    };
    Some(Reason {
        kind: ChangeKind::Other,
        ..reason
    })
}

pub fn of_unnamed_function() -> Finding {
    let summary =
        "A function met torch's limit on recompiles. The text does not say which, or why.";
    CAUSE
        .finding(summary)
        .advice(NO_REASON)
        .command(CAPTURE_COMMAND)
}
