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
    let (label, detail) = (lookup.module().unwrap_or("detail"), &lookup.ending().detail);
    let with_detail = |finding: Finding| finding.each(detail, |all, it| all.message(label, it));
    detect(lookup).into_iter().map(with_detail).collect()
}
