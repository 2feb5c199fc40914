//! Catalyst's causes, one in each file.

pub mod catalyst_release_not_covered;
pub mod diagnosis;
pub mod jaxpr_not_recorded;
pub mod lowering_key_changed;

use whymiss_model::{Finding, chapter};

use crate::read::events::Recording;

chapter!("Catalyst"; &Recording => Finding);
