use crate::prelude::*;

cause! {
    id: "torch-topology-changed",
    severity: Cause,
    title: "The device topology differs",
    explanation: "The topology's digest is never printed. It is solved for in each run, and no \
        solution fits both. On CPU it covers the number of devices and the host's CPU features.",
    fix: "Use the same number and kind of devices, on hosts with one CPU model and one device \
        runtime; or keep a cache for each kind of host.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(pair: Pair) -> Option<Finding> {
    let summary = "The device topology differs: no one digest of it fits both runs (inferred).";
    (!pair.shares_topology()?).then(|| with_variables(summary, pair))
}

/// Where the topology cannot be solved for, the variables that choose the devices still show it.
pub fn of_variables(pair: Pair) -> Option<Finding> {
    let summary = "The runs ask for other devices, and the device topology is in the key.";
    let finding = with_variables(summary, pair);
    (!finding.evidence.is_empty() && pair.shares_topology().is_none()).then_some(finding)
}

fn with_variables(summary: &str, pair: Pair) -> Finding {
    let mut finding = CAUSE.finding(summary).entry(entry::TOPOLOGY);
    for name in variables::DEVICE_VARIABLES {
        if let Some([a, b]) = pair.both(GraphLookup::variables)
            && a.get(name) != b.get(name)
        {
            finding = finding.setting(name, [a.value(name), b.value(name)]);
        }
    }
    finding
}
