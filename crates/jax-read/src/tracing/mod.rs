//! Misses of the tracing cache, as `jax_explain_cache_misses` logs them.
//!
//! That cache lives in memory and is asked first. A miss in it makes no lookup of its own: the
//! persistent cache may still hit afterwards.

pub mod context;
pub mod printed;
pub mod reader;
pub mod record;
