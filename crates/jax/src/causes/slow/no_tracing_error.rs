use crate::prelude::*;

cause! {
    id: "no-tracing-error",
    severity: Cause,
    title: "A trace under no_tracing",
    explanation: "With jax.no_tracing on, JAX raises an error when a call misses its in-memory \
        caches. It does not say why, and also raises it for a first call.",
    fix: "Take out no_tracing, and run it with this command, which names the argument that \
        changed.",
}

/// `function` is such as "step at train.py:7".
pub fn finding(function: &str) -> Finding {
    let (name, place) = function.split_once(" at ").unzip();
    let finding = CAUSE.finding(format!(
        "{} was called under no_tracing in a way that it had not been called before.",
        name.unwrap_or(function)
    ));
    let candidates =
        "a first call, another shape, dtype, static value or sharding, or a new function object";
    let finding = finding.fact("one of", candidates).command(CAPTURE_COMMAND);
    finding.each(place, |all, place| all.place("defined at", place))
}
