//! Differences in what is installed.

pub mod compression_changed;
pub mod custom_hook_changed;
pub mod release_changed;
pub mod unknown_entry_changed;

use whymiss_model::chapter;

chapter!("JAX: releases and packages");
