use super::function_redefined::CURE_OF_CONTROL_FLOW;
use super::libraries;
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
    let signature = all.first.signature.as_ref();
    match signature.filter(|_| all.unexplained > 0)?.is_partial {
        true => Some(of_types(all)),
        false => Some(of_whole_calls(all)),
    }
}

fn of_whole_calls(all: &Recompiles) -> Reason {
    if let Some(call) = libraries::call_of_jax(all) {
        let clause = format!("{call} runs outside jit, where it is compiled at each call");
        let advice = "Put the call inside a function that is jitted once.";
        return CAUSE.reason(clause, &[]).with(|it| it.advice(advice));
    }
    let clause = match all.same_programs > 0 {
        true => "the function, its arguments and its program are the same",
        false => "its arguments are the same, but its program is not",
    };
    let advice =
        "Something empties JAX's caches or goes round them. Keep one jitted function, and call it.";
    CAUSE.reason(clause, &[]).with(|it| it.advice(advice))
}

fn of_types(all: &Recompiles) -> Reason {
    let one_of = |doubt, candidates: &str| {
        let reason = CAUSE.reason(doubt, &[]);
        reason.with(|it| it.fact("one of", candidates).command(CAPTURE_COMMAND))
    };
    let traces = [&all.earlier, &all.first].map(|it| it.phases.trace_seconds.is_some());
    let reason = if all.first.through.is_some() {
        let doubt = "it runs outside jit, and is probably given a new function object each time";
        let reason = CAUSE.reason(doubt, &[]);
        reason.with(|it| it.advice(CURE_OF_CONTROL_FLOW))
    } else if traces == [true, false] {
        one_of(
            "its arguments have the same types, and no trace shows",
            "another device, a new jit with other options, lower().compile() called again, or grad of the function",
        )
    } else {
        one_of(
            "its arguments have the same types, so this evidence cannot show why",
            "a new function object at each call, a static argument, the tracing context, jax.clear_caches(), or two functions of one name",
        )
    };
    // Twice is also what a loss and its gradient do.
    let is_doubtful = all.unexplained == 1 && all.same_programs == 0;
    reason.with(|it| it.when(is_doubtful, |it| it.severity(Severity::Warning)))
}
