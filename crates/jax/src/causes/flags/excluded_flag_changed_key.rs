use super::changes::{FlagCase, FlagChange, Route};
use crate::prelude::*;

cause! {
    id: "excluded-flag-changed-key",
    severity: Cause,
    title: "An excluded flag changed the key",
    explanation: "The flag's text is left out of the key, but XLA copies it into the compile \
        options, and JAX does not clear that field.",
    fix: "Drop the flag, or give it to both runs.",
    affects: "0.4.21 and later",
    supersedes: &[&crate::causes::forecasts::excluded_flag_in_key::CAUSE],
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| it.route == Route::Leak;
    let summary = |names| {
        format!(
            "JAX excludes {names} from the flags, but does not clear it from the compile options."
        )
    };
    Some(flags.claim(&CAUSE, claims, summary)?.entry(entry::OPTIONS))
}
