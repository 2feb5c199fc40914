//! What pasted variables and options mean for the caches.

pub mod cache_switched_off;
pub mod setting_computed;
pub mod setting_invalid;
pub mod setting_not_read;
pub mod settings_affect_caches;
pub mod settings_differ;

use crate::prelude::*;

chapter!("JAX's settings"; &OptionSetting => Finding);
