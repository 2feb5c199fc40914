use super::changes::{FlagCase, FlagChange, Route};
use crate::prelude::*;

cause! {
    id: "flag-added",
    severity: Cause,
    title: "A flag was added",
    explanation: "Every flag in XLA_FLAGS and LIBTPU_INIT_ARGS is hashed unless it is on a short \
        list, even one that is set to its default or is for another platform.",
    fix: "Give both runs the same flags. If the flag is meant to stay, this miss happens once.",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| it.route == Route::Text && it.uses[0].is_empty();
    flags.claim(&CAUSE, claims, |names| format!("The flags gained {names}."))
}
