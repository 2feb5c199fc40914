use super::ask_for_capture;
use crate::prelude::*;

cause! {
    id: "recompile-limit",
    severity: Cause,
    title: "The limit on recompiles was met",
    explanation: "After 8 compiles of one function, a call that none of them serves runs uncompiled, or fails under \
        fullgraph=True. Raising the limit is right only for a small, known number of variants.",
    fix: "If these variants are all meant, raise torch._dynamo.config.recompile_limit to their number.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let limit = attempt_of(all.gave_up.as_ref()?)?.limit?;
    let most = limit.most.map(|it| format!(" of {it}")).unwrap_or_default();
    let met = match limit.is_fatal {
        true => format!("it met torch's limit{most}, which raised an error"),
        false => format!("it met torch's limit{most}, and new calls now run uncompiled"),
    };
    let modes = all.of(&[ChangeKind::Mode]);
    let modes = modes.filter(|it| it.len() == all.series.len() && all.same_programs == 0);
    let mut reason = match modes {
        // One switch does not account for all the compiles, of which a warning explains only the last.
        Some(modes) if all.unexplained > 0 => {
            let clause = format!("the last time, {} changed; {met}", names(&modes));
            CAUSE.reason(clause, &modes).with(ask_for_capture)
        }
        Some(modes) => {
            let clause = format!("it has a variant for each value of {}", names(&modes));
            CAUSE.reason(format!("{clause}; {met}"), &modes)
        }
        None if all.series.is_empty() => CAUSE.reason(met, &[]).with(ask_for_capture),
        None => CAUSE
            .reason(met, &[])
            .with(|it| it.advice("Raise recompile_limit only if the variants are few and known.")),
    };
    reason.kind = ChangeKind::Other;
    Some(reason)
}

pub fn of_unnamed_function() -> Finding {
    let text = "A function met torch's limit on recompiles. The text does not say which, or why.";
    ask_for_capture(CAUSE.finding(text))
}
