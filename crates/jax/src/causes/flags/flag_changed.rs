use super::changes::{FlagCase, FlagChange, Route};
use crate::prelude::*;

cause! {
    id: "flag-changed",
    severity: Cause,
    title: "A flag's value changed",
    explanation: "A flag's whole text is hashed, so a path, a port or an id in its value is too.",
    fix: "Give the flag the same value in both runs, and keep paths and ids that vary out of it.",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| {
        let is_in_both = it.uses.iter().all(|uses| !uses.is_empty());
        it.route == Route::Order || it.route == Route::Text && is_in_both && !it.keeps_its_meaning()
    };
    let summary = |names| format!("The value of {names} changed.");
    flags.claim(&CAUSE, claims, summary)
}
