use whymiss_model::Inspected;
use whymiss_model::prelude::*;

cause! {
    id: "unpaired-lookup",
    severity: Warning,
    title: "Only in one run",
    explanation: "No lookup of the other run has this key, this name or a like program.",
    fix: "A module that only the second run has must be compiled once. If both runs should have \
        it, check that both were recorded to their ends.",
}

/// `which` is "first" or "second".
pub fn detect(alone: &[&Inspected], which: &str) -> Option<Finding> {
    alone.first()?;
    let lookups = words::count(alone.len(), "lookup");
    let finding = CAUSE.finding(format!(
        "Only the {which} run has {lookups}, with no counterpart."
    ));
    Some(finding.about(alone.iter().map(|it| it.lookup.id)))
}
