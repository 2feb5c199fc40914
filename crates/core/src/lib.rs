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

mod description;
mod frameworks;
#[cfg(test)]
mod tests;
mod workspace;

pub use frameworks::{causes_reference, packages, readable_inputs};
pub use whymiss_explain::{Conditions, GateResult, Masking, markdown, shared_answer};
pub use whymiss_ingest::is_clutter;
pub use whymiss_jax_key::{convert_topology, schemas};
pub use workspace::Workspace;
