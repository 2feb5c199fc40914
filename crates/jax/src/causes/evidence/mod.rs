//! How far the answer for a lookup can be trusted.

pub mod difference_ignored;
pub mod edit_has_no_effect;
pub mod files_do_not_match;
pub mod inputs_missing;
pub mod key_assumed;
pub mod record_disagrees;
pub mod release_not_in_tables;
pub mod taken_from_capture;
pub mod text_gives_no_key;

use crate::prelude::*;

chapter!("JAX: the state of the evidence"; &JaxLookup => Finding);
