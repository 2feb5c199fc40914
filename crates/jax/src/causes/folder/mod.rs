//! What a cache folder shows.

pub mod access_time_missing;
pub mod cache_directory_changed;
pub mod damaged_entry;
pub mod entries;
pub mod entries_alike;
pub mod entry_partly_read;
pub mod entry_program_differs;
pub mod key_absent;
pub mod key_changes_each_launch;
pub mod key_in_folder;
pub mod key_under_other_hash;
pub mod many_keys_one_name;

use crate::prelude::*;

chapter!("JAX's cache folder"; &Contents => Finding);
