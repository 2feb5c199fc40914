//! Flags that were added, removed, changed, repeated, respelled or reordered.

pub mod argument_in_key;
pub mod changes;
pub mod excluded_flag_changed_key;
pub mod flag_added;
pub mod flag_changed;
pub mod flag_removed;
pub mod flag_repeated;
pub mod flag_respelled;
pub mod flags_differ;
pub mod flags_reordered;
pub mod repeated_flag_order;

use self::changes::FlagCase;
use crate::prelude::*;

chapter!("JAX: flags"; &mut FlagCase => Finding;
    repeated_flag_order, flags_differ, flags_reordered, flag_changed, flag_added, flag_removed, argument_in_key, flag_respelled, flag_repeated, excluded_flag_changed_key);

pub fn explain(case: &mut Case) -> Vec<Finding> {
    let mut flags = FlagCase::new(case);
    flags.note_ignored();
    detect(&mut flags)
}
