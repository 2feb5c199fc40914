//! Reads, edits, writes and prints MLIR bytecode without LLVM.
//!
//! [`Container::open`] checks a file's shell, and [`Module::read`] reads the rest. A file does not
//! say how each operation lays out its properties, so the caller does, with [`PropertyLayout`].
//! [`Module::write`] then gives the very bytes that MLIR would, which [`Module::self_check`] tests.

mod container;
mod cursor;
mod digest;
mod edit;
mod encoding;
mod error;
mod float;
mod module;
mod print;
mod read;
mod view;
mod write;

pub use container::{Container, is_bytecode};
pub use digest::{Digest, Digests};
pub use edit::Editor;
pub use error::{Cause, Error};
pub use float::shortest_float;
pub use module::{AttributeId, Module, OperationId, PropertyLayout, TypeId, ValueId};
pub use print::{Excerpt, Line, Printed, Printer};
pub use view::{Attribute, Block, Dataflow, Elements, Location, Operation, Region, Scalar, Type};
pub use write::Options;
