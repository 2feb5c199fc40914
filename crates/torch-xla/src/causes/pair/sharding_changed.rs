use crate::prelude::*;

cause! {
    id: "torch-sharding-changed",
    severity: Cause,
    title: "SPMD mode or a sharding differs",
    explanation: "SPMD mode is not a part of the environment hash. It gives every input a \
        sharding, which enters the root hashes and does not show in the text IR.",
    fix: "Call xr.use_spmd() in both runs or in neither, with the same mesh and annotations.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn of_mode(pair: Pair) -> Option<Finding> {
    let modes = pair.changed(|it| Some(if it.context.is_spmd { "on" } else { "off" }))?;
    let summary = "Only one run is in SPMD mode, where every input has a sharding that enters the \
                   root hashes.";
    Some(CAUSE.finding(summary).setting("SPMD mode", modes))
}

pub fn of_auto_sharding(pair: Pair) -> Option<Finding> {
    pair.changed(|it| Some(it.firm_tail()?.auto_sharding))?;
    let finding = CAUSE.finding("Only one run has auto-sharding on.");
    Some(finding.entry(entry::AUTO_SHARDING))
}
