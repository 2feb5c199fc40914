//! Recomputes and explains compilation-cache keys. No files, clock or browser.
//!
//! ```
//! use whymiss_core::Workspace;
//! use whymiss_report::Side;
//!
//! let mut workspace = Workspace::new();
//! workspace.add(Side::A, "empty.log", Vec::new());
//! assert_eq!(workspace.report().problems[0].file, "empty.log");
//! ```

mod analysis;
mod explain;
mod ingest;
mod model;
mod paths;
mod repeats;
mod schemes;
mod words;
mod workspace;

pub use explain::{Masking, causes_reference, markdown};
pub use ingest::is_clutter;
pub use schemes::jax::{convert_topology, schemas};
pub use workspace::Workspace;

/// What whymiss reads, for telling a user whose input held none of it.
pub const READABLE_INPUTS: &[&str] = &[
    "a capture made by whymiss_capture.py",
    "JAX's MLIR bytecode, compile options, config.json and topology.json",
    "environment variables, XLA flags, package lists and JAX's options",
    "tracing-cache misses from jax_explain_cache_misses",
    "JAX's log, under any prefix, export or quoting",
    "PyTorch/XLA's IR dumps, logs, cache listings, HloModuleProtos and config.json",
    "Catalyst's recorded lookups",
    "cache folders, their entries, and listings of them",
    "text IR and XLA's .debug_options dumps",
    "zip, tar, gzip and zstd archives of these",
];
