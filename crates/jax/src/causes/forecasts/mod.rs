//! What in one key will miss, or hit wrongly, next time.

pub mod backend_not_in_key;
pub mod cache_path_in_key;
pub mod excluded_flag_in_key;
pub mod key_is_random;
pub mod locations_in_key;
pub mod partitioner_not_in_key;
pub mod pointer_in_key;

use crate::prelude::*;

chapter!("JAX: what will miss or hit wrongly next time"; &Parts => Finding);
