use crate::prelude::*;

cause! {
    id: "host-callbacks",
    severity: Cause,
    title: "Host callbacks are not cached",
    explanation: "A program that calls back into Python holds an address of its own process, so \
        JAX does not store it.",
    fix: "Remove jax.debug.print, jax.debug.callback, pure_callback and io_callback from the \
        function, or move them into a small function of their own that is called outside it.",
    steps: &[
        Step::Upgrade(since(0, 11, 0), "which writes such programs."),
    ],
    affects: "up to 0.10.2",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::HostCallbacks)?;
    Some(CAUSE.finding("Not written: the program has a host callback, such as jax.debug.print."))
}
