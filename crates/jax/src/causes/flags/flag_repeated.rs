use super::changes::{FlagCase, FlagChange, Route};
use crate::prelude::*;

cause! {
    id: "flag-repeated",
    severity: Cause,
    title: "A flag is repeated",
    explanation: "A flag is hashed as many times as it is given. This happens when a script \
        appends to XLA_FLAGS and runs twice, or passes the variable on to a child.",
    fix: "Give each flag once.",
}

/// Comes after the causes that claim every other change of text.
pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| it.route == Route::Text;
    let summary = |names| format!("One run has {names} repeated, and every repeat is hashed.");
    flags.claim(&CAUSE, claims, summary)
}
