use crate::prelude::*;

cause! {
    id: "cache-not-consulted",
    severity: Cause,
    title: "The cache was not consulted",
    explanation: "The log goes from the compile options to the end of the compile with no key \
        between them. JAX does not log why.",
    fix: "Check that a directory is set.",
    steps: &[
        Step::Within(since(0, 4, 21), "set JAX_ENABLE_COMPILATION_CACHE=true, and remove any line of the program that turns \
            that option off."),
        Step::Upgrade(since(0, 4, 26), "if this is the CPU."),
    ],
    helps_next_launch: true,
    is_routine: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::NotConsulted)?;
    Some(CAUSE.finding(
        "JAX compiled without looking in the persistent cache: it is disabled, or does not serve \
         this back end.",
    ))
}
