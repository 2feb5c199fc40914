//! The graph hash: what goes into it, and how its unprinted parts are found.

pub mod computation;
pub mod context;
pub mod entry;
pub mod lookup;
pub mod pair;
pub mod placement;
pub mod solve;
pub mod tree;
pub mod variables;
pub mod what_if;
