//! What most of PyTorch/XLA's key, causes and views need.

pub use std::rc::Rc;

pub use itertools::Itertools;
pub use whymiss_model::prelude::*;
pub use whymiss_report::Source;

pub use crate::about::CAPTURE_COMMAND;
pub use crate::graph::Graph;
pub use crate::key::variables::{self, FLAG_VARIABLES, Variables};
pub use crate::key::{context::Context, entry, lookup::GraphLookup, pair::Pair};
pub(crate) use crate::mixer;
