//! Which cache an option affects.
//!
//! The table's marks are measured on each release. The lists here add what a flip of the option
//! cannot show without a particular program or device.

use std::fmt;

use crate::entry::{ACCELERATOR, COMPUTATION, OPTIONS};
use crate::names::{ENABLE_CACHE, INCLUDE_METADATA, ORIGINAL_FORM, REMOVE_PARTITIONER};

/// All false and `None` if no effect is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// It is in the trace context, so a change makes functions be traced again.
    pub tracing: bool,
    /// It is in the key of the dispatch cache, which is asked before the tracing cache.
    pub dispatch: bool,
    pub key: Option<KeyEffect>,
    /// It decides whether an entry is written or read.
    pub storage: bool,
}

/// How an option reaches the persistent key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEffect {
    /// `computation`, `compile_options` or `accelerator_config`.
    pub entry: &'static str,
    /// False if it depends on the program or the devices.
    pub certain: bool,
}

impl Effect {
    pub fn of(name: &str, marks: &str) -> Self {
        let tracing = marks.contains('t');
        let dispatch = marks.contains('d');
        let key = match name {
            // It changes the options only by leaving out the directory, and then there is no key.
            ENABLE_CACHE => None,
            _ if marks.contains('o') => Some((OPTIONS, true)),
            INCLUDE_METADATA => Some((COMPUTATION, true)),
            _ if CHANGE_SOME_OPTIONS.contains(&name) => Some((OPTIONS, false)),
            _ if CHOOSE_DEVICES.contains(&name) => Some((ACCELERATOR, false)),
            _ if tracing || dispatch => Some((COMPUTATION, false)),
            _ if CHANGE_SOME_PROGRAMS.contains(&name) => Some((COMPUTATION, false)),
            _ => None,
        };
        Self {
            tracing,
            dispatch,
            key: key.map(|(entry, certain)| KeyEffect { entry, certain }),
            storage: DECIDE_STORAGE.contains(&name),
        }
    }

    pub fn is_known(self) -> bool {
        self != Self::default()
    }

    /// Whether the option can change this entry of the persistent key.
    pub fn reaches(self, entry: &str) -> bool {
        self.key.is_some_and(|key| key.entry == entry)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if self.tracing {
            parts.push("the tracing cache".to_owned());
        } else if self.dispatch {
            parts.push("the dispatch cache".to_owned());
        }
        if let Some(KeyEffect { entry, certain }) = self.key {
            let can = if certain { "" } else { "can change " };
            parts.push(format!("{can}the persistent key ({entry})"));
        }
        if self.storage {
            parts.push("whether an entry is written or read".to_owned());
        }
        if parts.is_empty() {
            return f.write_str("none known");
        }
        f.write_str(&parts.join("; "))
    }
}

const CHANGE_SOME_OPTIONS: &[&str] = &[
    "jax_compilation_cache_expect_pgle",
    "jax_compiler_detailed_logging_min_ops",
    "jax_enable_pgle",
    "jax_force_tuple_args",
    "jax_pgle_aggregation_percentile",
    "jax_pgle_profiling_runs",
];

const CHOOSE_DEVICES: &[&str] = &[
    "jax_cuda_visible_devices",
    "jax_mock_gpu_topology",
    "jax_num_cpu_devices",
    "jax_oneapi_visible_devices",
    "jax_platform_name",
    "jax_platforms",
    "jax_rocm_visible_devices",
    "mock_num_gpu_processes",
    "mock_num_gpus",
    "use_mock_gpu_client",
];

/// They are read while tracing or lowering, though no in-memory key has them.
const CHANGE_SOME_PROGRAMS: &[&str] = &[
    "jax_bcoo_cusparse_lowering",
    "jax_default_dtype_bits",
    "jax_default_prng_impl",
    "jax_enable_custom_prng",
    "jax_include_full_tracebacks_in_locations",
    "jax_ragged_dot_use_ragged_dot_instruction",
    "jax_remat_opt_barrier",
    REMOVE_PARTITIONER,
    "jax_traceback_in_locations_limit",
    "jax_use_magma",
    ORIGINAL_FORM,
];

const DECIDE_STORAGE: &[&str] = &[
    "jax_compilation_cache_check_contents",
    "jax_compilation_cache_dir",
    "jax_compilation_cache_expect_pgle",
    "jax_compilation_cache_max_size",
    "jax_enable_compilation_cache",
    "jax_persistent_cache_min_compile_time_secs",
    "jax_persistent_cache_min_entry_size_bytes",
    "jax_share_binary_between_hosts",
];
