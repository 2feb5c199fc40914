//! What JAX does to a module before hashing it, and how two modules differ.

mod census;
mod diff;
mod error;
mod facts;
mod graph;
mod jaxlib;
mod kernel;
mod listing;
mod mosaic;
mod pointer;
mod profile;
mod program;
mod python_json;
mod recipe;
mod source;
mod text;

pub use diff::{Change, ChangeKind, Diff, DiffLine, Side, diff, diff_gpu_kernels, diff_text};
pub use error::Error;
pub use facts::{Facts, Parameter, Sharding};
pub use listing::{Function, Line};
pub use pointer::{Pointer, PointerKind};
pub use profile::{Constant, Profile, UnrolledLine};
pub use program::{Program, check};
pub use recipe::{Mosaic, Pointers, Recipe};
pub use source::is_users;
pub use text::{TextModule, is_text_module};
pub use whymiss_mlir_bytecode::{Excerpt, is_bytecode};
