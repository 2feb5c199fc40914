use std::collections::BTreeSet;

use super::changes::{FlagCase, FlagChange, Route, texts};
use crate::prelude::*;

cause! {
    id: "flag-respelled",
    severity: Cause,
    title: "A flag is spelled differently",
    explanation: "Flags are hashed as text, so --xla_x, --xla_x=true and --xla_x=1 give three keys \
        although they mean the same.",
    fix: "Spell the flag the same way in both runs.",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let claims = |it: &FlagChange| {
        let [a, b] = [0, 1].map(|side| BTreeSet::from_iter(texts(&it.uses[side])));
        it.route == Route::Text && it.keeps_its_meaning() && a != b
    };
    flags.claim(&CAUSE, claims, |names| {
        format!("The spelling of {names} changed. The meaning did not, but the text is hashed.")
    })
}
