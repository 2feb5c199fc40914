//! What most of this crate's files need.

pub use std::collections::{HashMap, HashSet};
pub use std::rc::Rc;

pub use indexmap::IndexMap;
pub use itertools::Itertools;
pub use serde::Deserialize;
pub use whymiss_model::prelude::*;
pub use whymiss_model::recompiles::{Reason, Recompiles, Series, names};
pub use whymiss_model::{
    Artefacts, Budget, Compile, Difference, Inspected, Leaf, Owner, Plain, Program, Run, Signature,
    Value, ValueChange, grouped, paths,
};
pub use whymiss_report::{ChangeKind, CompileResult, Source};

pub use crate::about::CAPTURE_COMMAND;
pub use crate::assemble::attempts::{Attempt, attempt_of};
pub use crate::assemble::lookups::TorchLookup;
pub use crate::causes::keys::case::Case;
pub use crate::guards::{source, traits};
pub use crate::key::component::{AUTOGRAD_CONFIG, Component, GRAPH, INDUCTOR_CONFIG, INPUTS};
pub use crate::key::{Cache, Key};
pub(crate) use crate::python;
