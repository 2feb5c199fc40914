//! The compile options as one release hashes them.

use whymiss_jax_options::Scrub;
use whymiss_xla_proto::CompileOptions;

use crate::parts::Parts;
use crate::rules::Rule;

/// The fields through which the cache directory's own path reaches the options.
pub const CACHE_PATHS: [&str; 2] = [
    "xla_gpu_per_fusion_autotune_cache_dir",
    "xla_gpu_kernel_cache_file",
];

/// The options with everything taken out that JAX keeps out of the key.
pub fn scrubbed(options: &CompileOptions, parts: &Parts) -> CompileOptions {
    let rules = parts.rules;
    let drops_overrides = rules.has(Rule::DropsExcludedOverrides);
    let dropped = rules.excluded_flags().filter(|_| drops_overrides);
    let scrub = Scrub {
        cleared_fields: &Vec::from_iter(rules.cleared_fields()),
        dropped_overrides: &Vec::from_iter(dropped.map(|flag| flag.trim_start_matches('-'))),
        replace_device_assignment: replaces_devices(parts),
    };
    whymiss_jax_options::scrubbed(options, &parts.schema, &scrub)
}

/// The bytes of the `compile_options` entry, or why they cannot be known.
pub fn hashed_bytes(options: &CompileOptions, parts: &Parts) -> Result<Vec<u8>, String> {
    if parts.original_form {
        let bytes = whymiss_jax_options::original_form(options, &parts.schema);
        return bytes.map_err(|reason| format!("{reason}."));
    }
    if parts.platform() == Some("gpu") && parts.rules.has(Rule::ScramblesGpuAssignment) {
        let reason = "On GPU this release hashes uninitialised memory here";
        return Err(format!("{reason}, which nothing can reproduce."));
    }
    Ok(scrubbed(options, parts).to_bytes())
}

pub fn replaces_devices(parts: &Parts) -> bool {
    match parts.platform() {
        Some("gpu") => parts.rules.has(Rule::ReplacesGpuAssignment),
        Some("cpu") => parts.rules.has(Rule::ReplacesCpuAssignment),
        _ => false,
    }
}

/// Whether the field at this path is one of the `compiler_options`.
pub fn is_override(path: &str) -> bool {
    path.starts_with("env_option_overrides")
}

/// Whether a compiler option of this name is left out of the key.
pub fn drops_override(name: &str, parts: &Parts) -> bool {
    parts.rules.has(Rule::DropsExcludedOverrides) && parts.rules.excludes(&format!("--{name}"))
}
