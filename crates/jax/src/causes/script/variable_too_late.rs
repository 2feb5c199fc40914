use crate::prelude::*;

cause! {
    id: "variable-too-late",
    severity: Cause,
    title: "A variable is set after JAX is imported",
    explanation: "JAX reads the variables for its options once, as it is imported.",
    fix: "Set the variable before the first import of jax or of a library that uses it, or call \
        jax.config.update instead.",
}

pub fn finding(name: &str) -> Finding {
    let summary = format!("{name} is set after the import of JAX, so it has no effect.");
    CAUSE.finding(summary)
}
