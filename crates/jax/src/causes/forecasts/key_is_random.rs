use crate::prelude::*;

cause! {
    id: "key-is-random",
    severity: Warning,
    title: "Uninitialised memory is in the key",
    explanation: "On GPU this one release replaces the device assignment with an array that it \
        never fills.",
    fix: "Upgrade to 0.4.27 or later.",
    affects: "0.4.26, on GPU",
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let summary =
        "On GPU this release hashes uninitialised memory, so the key may change from run to run.";
    (parts.platform()? == "gpu" && parts.rules.has(Rule::ScramblesGpuAssignment))
        .then(|| CAUSE.finding(summary).entry(entry::OPTIONS))
}
