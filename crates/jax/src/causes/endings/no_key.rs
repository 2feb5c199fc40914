use crate::prelude::*;

cause! {
    id: "no-key",
    severity: Cause,
    title: "No key could be computed",
    explanation: "Hashing the program or the devices raised an error, so JAX skipped the cache.",
    fix: "The error names the part. A newer jaxlib or plugin may be able to serialize it.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::NoKey)?;
    Some(CAUSE.finding("Neither read nor written: JAX could not compute a key."))
}
