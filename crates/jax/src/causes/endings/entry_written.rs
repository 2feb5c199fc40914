use crate::prelude::*;

cause! {
    id: "entry-written",
    severity: Note,
    title: "Missed, and written",
    explanation: "No entry had the key, so JAX compiled the program and stored it.",
    fix: "That is expected on a first run. If an earlier run should have filled the cache, load \
        both runs to see where their keys part.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::Written)?;
    Some(CAUSE.finding("No entry had the key, so JAX compiled and wrote one."))
}
