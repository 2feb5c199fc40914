//! What changes the executable but not the key, or the key but not the executable.

pub mod custom_call_not_hashed;
pub mod flag_order;
pub mod hidden_flag;
pub mod map_order;
pub mod precision_not_hashed;
pub mod unhashed_flag;

use crate::prelude::*;

chapter!("PyTorch/XLA: what will miss or hit wrongly next time"; (&Variables, &str) => Finding);

pub fn of_context(context: &Context) -> Vec<Finding> {
    let each = context.variables.iter().cartesian_product(FLAG_VARIABLES);
    each.flat_map(detect).collect()
}

/// Two runs hash a flag variable alike, yet XLA is told different things.
pub fn under_one_key([a, b]: [&Variables; 2]) -> Vec<Finding> {
    let differ = |name: &str| {
        let (old, new) = (a.effective_flags(name), b.effective_flags(name));
        let mut flags = old.keys().chain(new.keys()).copied();
        let flag = flags.find(|flag| old.get(flag) != new.get(flag))?;
        let tokens = a.tokens(name).chain(b.tokens(name));
        let mut hidden = tokens.flat_map(variables::hidden_flags);
        let (cause, why) = if hidden.any(|it| variables::name_of(it) == flag) {
            let why = "a newline or tab hides it from the hash";
            (&hidden_flag::CAUSE, why)
        } else if flag.starts_with("--xla") {
            (&flag_order::CAUSE, "it is repeated in another order")
        } else {
            (&unhashed_flag::CAUSE, "it does not begin with --xla")
        };
        let summary = format!("The runs apply {flag} differently under one key: {why}.");
        let finding = cause.finding(summary).entry(name);
        let is_one_key = a.digest_of(name) == b.digest_of(name);
        is_one_key.then(|| finding.setting("applied", [old.get(flag), new.get(flag)]))
    };
    FLAG_VARIABLES.into_iter().filter_map(differ).collect()
}
