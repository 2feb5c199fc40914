use whymiss_model::recompiles::{Reason, Recompiles};

use crate::prelude::*;

cause! {
    id: "compiled-again-alike",
    severity: Cause,
    title: "Compiled again for the same arguments",
    explanation: "The types and the shardings of the arguments are as before. What else JAX's \
        caches go by is not in the evidence.",
    fix: "Run it with this command, which names the reason and the line.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let signature = all
        .first
        .signature
        .as_ref()
        .filter(|_| all.unexplained > 0)?;
    if let Some(through) = all
        .first
        .through
        .as_ref()
        .filter(|it| &*it.package == "jax" && !signature.is_partial)
    {
        let clause = format!(
            "{} runs outside jit, where it is compiled at each call",
            through.call
        );
        return Some(
            CAUSE
                .reason(clause, &[])
                .with(|it| it.advice("Put the call inside a function that is jitted once.")),
        );
    } else if !signature.is_partial {
        let clause = match all.same_programs > 0 {
            true => "the function, its arguments and its program are the same",
            false => "its arguments are the same, but its program is not",
        };
        let remedy = "Something empties JAX's caches or goes round them. Keep one jitted function, and call it.";
        return Some(CAUSE.reason(clause, &[]).with(|it| it.advice(remedy)));
    }
    let (doubt, candidates) = match &all.first.through {
        Some(_) => (
            "it runs outside jit, and is probably given a new function object each time",
            None,
        ),
        None if all.first.phases.trace_seconds.is_none()
            && all.earlier.phases.trace_seconds.is_some() =>
        {
            (
                "its arguments have the same types, and no trace shows",
                Some(
                    "another device, a new jit with other options, lower().compile() called again, or grad of the function",
                ),
            )
        }
        None => (
            "its arguments have the same types, so this evidence cannot show why",
            Some(
                "a new function object at each call, a static argument, the tracing context, jax.clear_caches(), or two functions of one name",
            ),
        ),
    };
    // Twice is also what a loss and its gradient do.
    let severity = if all.unexplained > 1 || all.same_programs > 0 {
        Severity::Cause
    } else {
        Severity::Warning
    };
    Some(CAUSE.reason(doubt, &[]).with(|it| {
        match candidates {
            Some(candidates) => it.fact("one of", candidates).command(CAPTURE_COMMAND),
            None => it.advice(super::function_redefined::CURE_OF_CONTROL_FLOW),
        }
        .severity(severity)
    }))
}
