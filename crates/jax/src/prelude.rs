//! The vocabulary that JAX's causes, views and assembly share.

pub use itertools::Itertools;
pub use whymiss_jax_key::ending::Reason as Why;
pub use whymiss_jax_key::files::topology::Topology;
pub use whymiss_jax_key::inputs::{Inputs, Launch};
pub use whymiss_jax_key::lookup::JaxLookup;
pub use whymiss_jax_key::names::*;
pub use whymiss_jax_key::parts::{Parts, value};
pub use whymiss_jax_key::rules::{self, Rule};
pub use whymiss_jax_key::{entry, program_diff};
pub use whymiss_jax_program::Change;
pub use whymiss_jax_read::dumps::gather::{Dump, OptionSetting};
pub use whymiss_jax_read::dumps::placement::Dumps;
pub use whymiss_jax_read::folder::contents::{Contents, Stored};
pub use whymiss_jax_read::folder::entry::EntryFile;
pub use whymiss_jax_read::folder::name::{abridged, module_of};
pub use whymiss_jax_read::functions::{function_of, is_operation_name};
pub use whymiss_jax_read::logs::launches::Member;
pub use whymiss_jax_read::logs::log::Log;
pub use whymiss_model::prelude::*;
pub use whymiss_model::recompiles::{Reason, Recompiles, Series};
pub use whymiss_model::{Array, Artefacts, Assembly, Budget, Compile, Detail, Inspected, Located};
pub use whymiss_model::{Run, RunKind, Signature, ValueChange, agreed, grouped, rows};
pub use whymiss_release::Release;
pub use whymiss_report::{ChangeKind, Lookup, Problem, Row, Section, Source, Tone};
pub use whymiss_xla_proto::FieldChange;

pub use crate::about::{CAPTURE_COMMAND, JAX};
pub use crate::case::{Case, with_consequences};

/// Adds to a finding within a chain of calls.
pub trait Extendable: Sized {
    fn each<I: IntoIterator>(self, items: I, add: impl FnMut(Self, I::Item) -> Self) -> Self {
        items.into_iter().fold(self, add)
    }

    fn when(self, is_wanted: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if is_wanted { add(self) } else { self }
    }
}

impl Extendable for Finding {}
