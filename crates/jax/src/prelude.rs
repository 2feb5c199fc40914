//! What most of JAX's causes need.

pub use whymiss_jax_key::ending::Reason;
pub use whymiss_jax_key::lookup::JaxLookup;
pub use whymiss_jax_key::names::*;
pub use whymiss_jax_key::parts::{Parts, value};
pub use whymiss_jax_key::{entry, program_diff};
pub use whymiss_jax_program::{Change, ChangeKind};
pub use whymiss_model::ValueChange;
pub use whymiss_model::prelude::*;
pub use whymiss_xla_proto::FieldChange;

pub use crate::about::CAPTURE_COMMAND;
pub use crate::case::Case;
