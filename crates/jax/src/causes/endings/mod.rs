//! How a lookup ended.

pub mod cache_disabled;
pub mod cache_not_consulted;
pub mod cannot_open;
pub mod contents_checked;
pub mod directory_too_late;
pub mod entry_inconsistent;
pub mod entry_was_evicted;
pub mod entry_written;
pub mod errors;
pub mod found_not_used;
pub mod host_callbacks;
pub mod load_failed;
pub mod no_directory;
pub mod no_key;
pub mod not_process_0;
pub mod pgle_keys;
pub mod platform_unsupported;
pub mod too_large;
pub mod too_quick;
pub mod too_small;
pub mod write_failed;
pub mod write_unseen;

use crate::prelude::*;

chapter!("JAX: entries that are not written or not read"; &JaxLookup => Finding);

pub fn find(lookup: &JaxLookup) -> Vec<Finding> {
    let details = lookup.inputs.record.ending.detail.iter();
    let with_detail = |finding| {
        details.clone().fold(finding, |all: Finding, it| {
            all.message(lookup.module().unwrap_or("detail"), it)
        })
    };
    detect(lookup).into_iter().map(with_detail).collect()
}

/// The text of the error, which may be empty, if it ended for this reason.
fn ended_by(lookup: &JaxLookup, reason: Reason) -> Option<&str> {
    let ending = &lookup.inputs.record.ending;
    [ending.why(), ending.lent]
        .contains(&Some(reason))
        .then(|| ending.error())
}
