//! What changes the executable but not the key, or the key but not the executable.

pub mod custom_call_not_hashed;
pub mod flag_order;
pub mod hidden_flag;
pub mod map_order;
pub mod precision_not_hashed;
pub mod unhashed_flag;

use crate::key::context::Context;
use crate::prelude::*;

chapter!("PyTorch/XLA: what will miss or hit wrongly next time"; (&Variables, &str) => Finding);

pub fn of_context(context: &Context) -> Vec<Finding> {
    let of_variables = |variables| {
        FLAG_VARIABLES
            .map(|name| detect((variables, name)))
            .concat()
    };
    context
        .variables
        .as_ref()
        .map_or_else(Vec::new, of_variables)
}

/// Two runs hash a flag variable alike, yet XLA is told different things.
pub fn under_one_key([a, b]: [&Variables; 2]) -> Vec<Finding> {
    let differ = |name: &str| {
        let (old, new) = (a.effective_flags(name), b.effective_flags(name));
        if old == new || a.digest_of(name) != b.digest_of(name) {
            return None;
        }
        let only_new = new.keys().filter(|flag| !old.contains_key(*flag));
        let mut changed = old
            .keys()
            .chain(only_new)
            .filter(|flag| old.get(*flag) != new.get(*flag));
        let flag = *changed.next()?;
        let is_hidden = |it: &Variables| {
            it.tokens(name)
                .flat_map(variables::hidden_flags)
                .any(|it| variables::name_of(it) == flag)
        };
        let (cause, why) = if is_hidden(a) || is_hidden(b) {
            (
                &hidden_flag::CAUSE,
                "a newline or tab hides it from the hash",
            )
        } else if flag.starts_with("--xla") {
            (&flag_order::CAUSE, "it is repeated in another order")
        } else {
            (&unhashed_flag::CAUSE, "it does not begin with --xla")
        };
        let summary = format!("The runs apply {flag} differently under one key: {why}.");
        Some(
            cause
                .finding(summary)
                .setting("applied", [old.get(flag), new.get(flag)])
                .entry(name),
        )
    };
    FLAG_VARIABLES.into_iter().filter_map(differ).collect()
}
