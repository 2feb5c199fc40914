//! What a log shows of a process as a whole.

pub mod cpu_features;
pub mod cpu_tuning_hints;
pub mod directory_change_ignored;
pub mod entries_evicted;
pub mod gap;
pub mod lines_not_understood;
pub mod log_ambiguous;
pub mod log_thinned;
pub mod logged_flags_disagree;
pub mod other_machine;
pub mod pgle_entry_missing;
pub mod processes_share_log;
pub mod ranks_numbered;

use crate::prelude::*;

chapter!("JAX's logs"; &Member => Finding);
