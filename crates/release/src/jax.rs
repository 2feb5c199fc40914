//! The releases in which JAX, jaxlib or Python behaves in a certain way.
//!
//! These are the differences that the generated tables cannot find in a wheel. No other code
//! compares release numbers: add a row here, and ask whether it `contains` the release.

use crate::{Span, since};

// How JAX builds its compile options. These are releases of jax.

/// JAX says for which arguments XLA may choose the sharding.
pub const PROPAGATES_TO_ARGUMENTS: Span = since(0, 4, 26);
/// The switch for Shardy is a build option. Before, it was a debug option.
pub const SHARDY_IN_BUILD_OPTIONS: Span = since(0, 4, 32);
/// The switch for Shardy applies to `pmap` too.
pub const SHARDY_IN_PMAP: Span = since(0, 7, 0);
/// Shardy is always used, whatever the switch says.
pub const ALWAYS_SHARDY: Span = since(0, 12, 1);
/// Enabling the kernel cache no longer turns on parallel compilation too.
pub const KERNEL_CACHE_WITHOUT_PARALLELISM: Span = since(0, 11, 0);
/// JAX adds to the passes that flags have disabled. Before, it replaced them.
pub const KEEPS_DISABLED_PASSES: Span = since(0, 11, 1);

/// A cache directory that is set after the first compile is still opened.
pub const OPENS_CACHE_LATE: Span = since(0, 5, 1);

// How JAX records source locations and explains tracing-cache misses. These are releases of jax.

/// A traceback limit of 0 drops every frame. Before, it kept the innermost one.
pub const CAN_DROP_ALL_FRAMES: Span = since(0, 7, 1);
/// A tracing-cache miss is logged as `TRACING CACHE MISS at … because:`.
pub const TRACING_MISS_SAYS_BECAUSE: Span = since(0, 4, 24).up_to(0, 5, 3);
/// It is logged as `TRACING CACHE MISS at … costing … because:`.
pub const TRACING_MISS_HAS_COST: Span = since(0, 6, 0).up_to(0, 8, 3);
/// It is logged with neither the cost nor `because`.
pub const TRACING_MISS_IS_PLAIN: Span = since(0, 9, 0);

// XLA's flags and debug options. These are releases of jaxlib.

/// A Boolean flag takes `0` and `1` as well as `false` and `true`.
pub const BOOLEAN_FLAGS_TAKE_DIGITS: Span = since(0, 4, 21);
/// The first of these omits a debug option that is zero, and the last writes it. The nightlies
/// between them do either.
pub const DEBUG_OPTIONS_GAIN_PRESENCE: Span = since(0, 6, 2).up_to(0, 7, 0);

// What a topology holds. These are releases of jaxlib.

/// The CPU client has a topology.
pub const CPU_TOPOLOGY: Span = since(0, 4, 24);
/// The CPU's topology lists the processor's features.
pub const CPU_TOPOLOGY_HAS_FEATURES: Span = since(0, 4, 26);
/// The CPU's topology leaves out the ids of devices.
pub const CPU_TOPOLOGY_OMITS_DEVICE_IDS: Span = since(0, 4, 30);
/// The CPU's topology has a target machine: a triple, a model and the features.
pub const CPU_TOPOLOGY_HAS_TARGET_MACHINE: Span = since(0, 9, 1);
/// A topology has `fingerprint()`, which JAX hashes. `serialize()` was removed at the same time.
pub const TOPOLOGY_FINGERPRINT: Span = since(0, 10, 0);
/// `serialize()` is back, and wraps the platform's own proto in a description.
pub const TOPOLOGY_DESCRIPTION: Span = since(0, 11, 2);

// Releases of Python.

/// The standard library has `compression.zstd`.
pub const PYTHON_HAS_ZSTD: Span = since(3, 14, 0);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_includes_both_ends() {
        let releases = ["0.5.3", "0.6.0", "0.8.3", "0.9.0", "99.0"];
        let within = |span: Span| releases.map(|text| span.contains(text.parse().unwrap()));
        assert_eq!(
            within(TRACING_MISS_HAS_COST),
            [false, true, true, false, false]
        );
        assert_eq!(
            within(TRACING_MISS_IS_PLAIN),
            [false, false, false, true, true]
        );
    }
}
