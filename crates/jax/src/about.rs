//! What every layer may know of JAX.

use whymiss_model::About;
use whymiss_report::Phases;

pub const CAPTURE_COMMAND: &str = "whymiss run -o run.zip train.py ARGS";
pub const TWICE_COMMAND: &str = "whymiss run --twice train.py ARGS";

pub static JAX: About = About {
    id: "jax",
    name: "JAX",
    package: "jax",
    inputs: &[
        "JAX's log, under any prefix, export or quoting",
        "logs from JAX_LOG_COMPILES and JAX_EXPLAIN_CACHE_MISSES, XLA's alarms, and scripts",
        "JAX's MLIR bytecode, compile options, config.json and topology.json",
        "environment variables, XLA flags, package lists and JAX's options",
        "cache folders, their entries, and listings of them",
        "text IR and XLA's .debug_options dumps",
    ],
    phases: Phases::NAMES,
    is_hashed: true,
    capture_command: CAPTURE_COMMAND,
    advice_to_store_all: "Set JAX_COMPILATION_CACHE_DIR=$HOME/jax_cache and JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0.",
    advice_for_growth: "For repeated layers, stack their parameters and use jax.lax.scan, which compiles one.",
    ranks_share_keys: true,
    advice_for_ranks: None,
};
