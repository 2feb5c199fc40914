//! The name of the compression that JAX hashes. From Python 3.14 it is not always the one it uses.

use whymiss_release::jax;

use crate::files::config::Config;
use crate::rules::{Rule, Rules};

pub const ZLIB: &str = "zlib";
pub const ZSTANDARD: &str = "zstandard";

/// The name, if the version of Python decides it whichever packages are installed.
pub fn decided_by_python(config: &Config, rules: Rules) -> Option<&'static str> {
    // From then on JAX prefers the standard library's zstd to the `zstandard` package.
    match jax::PYTHON_HAS_ZSTD.contains(config.python_version.as_ref()?.release()) {
        true if rules.has(Rule::HashesZlibForStdlibZstd) => Some(ZLIB),
        true if rules.has(Rule::HashesZstandardForStdlibZstd) => Some(ZSTANDARD),
        _ => None,
    }
}
