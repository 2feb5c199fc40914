use whymiss_release::{Coverage, Version};

use crate::prelude::*;

cause! {
    id: "release-not-in-tables",
    severity: Warning,
    title: "A release that whymiss does not know",
    explanation: "The rules of the nearest known release are used. A nightly build gets those of \
        the release that it leads to, and may lack some of its changes.",
    fix: "Load a capture or a log, so that JAX's own digests can confirm the key, or upgrade \
        whymiss.",
    affects: "nightly builds, and releases outside the tables",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    if !lookup.is_unverified() || lookup.is_taken_from_capture() {
        return None;
    }
    let parts = &lookup.parts;
    let (version, rules) = (parts.version.as_ref()?, parts.rules.release);
    let jaxlib = value(&parts.jaxlib);
    let reason = match (parts.rules.coverage, parts.schema.coverage()) {
        (Coverage::Newer, _) => format!("JAX {version} is newer than whymiss's tables"),
        (Coverage::Older | Coverage::Between, _) => {
            format!("JAX {version} is not in whymiss's tables")
        }
        _ if version.is_prerelease() || jaxlib.is_some_and(Version::is_prerelease) => {
            "This is a nightly or a pre-release build".into()
        }
        (_, Coverage::Newer | Coverage::Older) => {
            let reason = format!("jaxlib {} is not in whymiss's tables", jaxlib?);
            return Some(CAUSE.finding(reason + ", so the nearest one's layouts are used."));
        }
        _ => return None,
    };
    Some(CAUSE.finding(format!("{reason}, so the rules of {rules} are used.")))
}
