use whymiss_jax_key::flag_reasons;

use crate::prelude::*;

cause! {
    id: "excluded-flag-in-key",
    severity: Warning,
    title: "An excluded flag is in the key",
    explanation: "A run without this flag will miss, although JAX lists it as excluded.",
    fix: "Drop the flag, or give it to every run that shares the cache.",
    affects: "0.4.21 and later",
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let given = value(&parts.flags)?.iter();
    let leaking = given.filter(|flag| !flag_reasons::leaked_fields(flag, parts).is_empty());
    let names = words::list(leaking.map(|flag| flag.name()), 3);
    let summary = format!(
        "JAX excludes {names} from the flags, but it reaches the key through the compile options."
    );
    (!names.is_empty()).then(|| CAUSE.finding(summary).entry(entry::FLAGS))
}
