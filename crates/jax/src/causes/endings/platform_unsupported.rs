use crate::prelude::*;

cause! {
    id: "platform-unsupported",
    severity: Cause,
    title: "Back end not cached",
    explanation: "JAX caches only for the platforms on its list, and only if they can serialize \
        executables.",
    fix: "Use a release of JAX and of the back end's plugin that supports the cache. Or upgrade to \
        0.4.26, if this is the CPU.",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    lookup.ended_by(Why::PlatformUnsupported)?;
    Some(CAUSE.finding("Neither read nor written: this release does not cache for this back end."))
}
