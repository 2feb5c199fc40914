use whymiss_jax_read::logs::compiles::Logged;
use whymiss_model::recompiles::{Reason, Recompiles};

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
    let candidates = "a new shape or type, a static argument, a new function object, or several functions of one name";
    let reason = match all.first.notes::<Logged>() {
        _ if all.first.signature.is_some() || all.first.stated.is_some() => return None,
        Some(_) => CAUSE
            .reason("the log has no line with its arguments", &[])
            .with(|it| it.command(CAPTURE_COMMAND)),
        None => CAUSE
            .reason("--no-ir leaves its arguments out of the capture", &[])
            .with(|it| {
                it.advice("Launch it again without --no-ir, to get the reason and the line.")
            }),
    };
    let severity = if all.ids.len() > 1 || all.same_programs > 0 {
        Severity::Cause
    } else {
        Severity::Warning
    };
    Some(reason.with(|it| it.fact("one of", candidates).severity(severity)))
}
