use crate::prelude::*;

cause! {
    id: "write-unseen",
    severity: Note,
    title: "Missed; no word of a write",
    explanation: "JAX logs a miss even when it has no cache directory, and the lines about writing \
        come from another logger.",
    fix: "Look for the key in the cache directory, or log again with JAX_DEBUG_LOG_MODULES=jax.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::WriteUnseen)?;
    let summary = "JAX found no entry and compiled. The log does not show whether it wrote one.";
    Some(CAUSE.finding(summary))
}
