use whymiss_jax_read::logs::compiles::Logged;

use crate::prelude::*;

cause! {
    id: "compiled-again-unrecorded",
    severity: Cause,
    title: "Compiled again, with no record of the arguments",
    explanation: "A function of this name was compiled more than once in one process. A capture \
        with --no-ir leaves its arguments out, and so does a log without the \"Compiling\" lines.",
    fix: "Run it with this command, which names the reason and the line.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    if all.first.signature.is_some() || all.first.stated.is_some() {
        return None;
    }
    let candidates = "a new shape or type, a static argument, a new function object, or several functions of one name";
    let reason = if all.first.notes::<Logged>().is_some() {
        let reason = CAUSE.reason("the log has no line with its arguments", &[]);
        reason.with(|it| it.command(CAPTURE_COMMAND))
    } else {
        let reason = CAUSE.reason("--no-ir leaves its arguments out of the capture", &[]);
        let advice = "Launch it again without --no-ir, to get the reason and the line.";
        reason.with(|it| it.advice(advice))
    };
    let severity = match all.ids.len() > 1 || all.same_programs > 0 {
        true => Severity::Cause,
        false => Severity::Warning,
    };
    Some(reason.with(|it| it.fact("one of", candidates).severity(severity)))
}
