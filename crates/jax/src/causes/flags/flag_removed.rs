use super::changes::{FlagCase, FlagChange, Route};
use crate::prelude::*;

cause! {
    id: "flag-removed",
    severity: Cause,
    title: "A flag was removed",
    explanation: "A flag that the first run hashed is gone from the second.",
    fix: "Give both runs the same flags. Check for a launcher or an import that overwrites the \
        variable.",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| it.route == Route::Text && it.uses[1].is_empty();
    flags.claim(&CAUSE, claims, |names| format!("The flags lost {names}."))
}
