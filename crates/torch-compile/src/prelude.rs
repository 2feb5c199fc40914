//! What most of this crate's files need.

pub use std::collections::{HashMap, HashSet};
pub use std::rc::Rc;

pub use itertools::Itertools;
pub use whymiss_model::prelude::*;
pub use whymiss_model::recompiles::{Reason, Recompiles, Series, names};
pub use whymiss_model::{Compile, Difference, Leaf, Run, ValueChange, grouped, paths};
pub use whymiss_report::{ChangeKind, CompileResult, Source};

pub use crate::about::CAPTURE_COMMAND;
pub use crate::assemble::attempts::{Attempt, attempt_of};
pub use crate::assemble::lookups::TorchLookup;
pub use crate::guards::traits;
pub use crate::key::component::{AUTOGRAD_CONFIG, Component, GRAPH, INDUCTOR_CONFIG, INPUTS};
pub use crate::key::{Cache, Key};
pub(crate) use crate::python;
