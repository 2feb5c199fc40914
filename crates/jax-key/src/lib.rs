//! The key of JAX's persistent compilation cache.
//!
//! The `files` of a lookup are its `inputs`. Those become `parts` under a release's `rules`, the
//! parts become the bytes of each entry (`ingredients`), and the `chain` hashes those.

pub mod chain;
pub mod compression;
mod contradiction;
mod convert;
pub mod ending;
pub mod entry;
pub mod files;
pub mod flag_reasons;
pub mod flags;
mod gather;
pub mod ingredients;
pub mod inputs;
pub mod launch;
pub mod lookup;
pub mod names;
pub mod options;
pub mod parts;
pub mod program_diff;
pub mod rules;
pub mod schemas;
pub mod settings;
pub mod what_if;

pub use convert::convert_topology;
