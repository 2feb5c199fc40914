//! Differences in what is installed.

pub mod compression_changed;
pub mod custom_hook_changed;
pub mod release_changed;
pub mod unknown_entry_changed;

use crate::prelude::*;

chapter!("JAX: releases and packages");
