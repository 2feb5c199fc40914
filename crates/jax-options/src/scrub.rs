//! What `cache_key.py` does to its copy of the options.

use whymiss_release::jax;
use whymiss_xla_proto::{CompileOptions, Schema, Setting};

/// What one release of JAX keeps out of the key.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scrub<'a> {
    /// Debug options that get `""`, `False` or 0.
    pub cleared_fields: &'a [&'a str],
    /// Names of overrides, without dashes.
    pub dropped_overrides: &'a [&'a str],
    /// Whether the devices become 0, 1, 2, ..., as they do on GPU.
    pub replace_device_assignment: bool,
}

/// The options whose serialization JAX hashes.
pub fn scrubbed(options: &CompileOptions, schema: &Schema, scrub: &Scrub) -> CompileOptions {
    let schema = with_observed_presence(options, schema);
    let mut copy = options.clone();
    for name in scrub.cleared_fields {
        copy.set(&schema, name, Setting::Zero);
    }
    copy.remove_overrides(scrub.dropped_overrides);
    if scrub.replace_device_assignment
        && let Some(assignment) = copy.device_assignment()
    {
        copy.set_device_assignment(&assignment.renumbered());
    }
    copy
}

/// Whether the file seems to end early, at a place where that leaves a valid proto.
///
/// JAX never leaves the profile version at zero, and it is written after the build options.
pub fn seems_cut(options: &CompileOptions, schema: &Schema) -> bool {
    !options.has(schema, "profile_version")
}

/// Debug options got explicit presence between two releases, so a nightly's version does not say
/// whether a cleared field is written. Its options do, since jaxlib always sets this one to false.
fn with_observed_presence(options: &CompileOptions, schema: &Schema) -> Schema {
    let change = jax::DEBUG_OPTIONS_GAIN_PRESENCE;
    if !change.contains(schema.jaxlib()) || schema.jaxlib() == change.first {
        return *schema;
    }
    Schema::of(if options.has(schema, "xla_cpu_enable_fast_min_max") {
        change.last.unwrap_or(change.first)
    } else {
        change.first
    })
}
