//! What most of PyTorch/XLA's causes need.

pub use whymiss_model::prelude::*;

pub use crate::about::CAPTURE_COMMAND;
pub use crate::key::entry;
pub use crate::key::lookup::GraphLookup;
pub use crate::key::variables::{self, FLAG_VARIABLES, Variables};
