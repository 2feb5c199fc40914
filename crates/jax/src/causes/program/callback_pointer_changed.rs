use crate::prelude::*;

cause! {
    id: "callback-pointer-changed",
    severity: Cause,
    title: "A host callback's address changed",
    explanation: "A host callback is lowered with the address of a Python object in its \
        backend_config, and that differs in every process.",
    fix: "Take jax.debug.print, pure_callback and io_callback out of the function. Or upgrade to \
        0.11.0, the first release that caches programs with them.",
    affects: "releases that lower a callback by its address; 0.4.30 does",
    supersedes: &[&crate::causes::forecasts::pointer_in_key::CAUSE],
}

pub fn finding() -> Finding {
    CAUSE.finding("The program holds a host callback's address, which differs in every process.")
}
