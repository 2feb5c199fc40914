use whymiss_model::Inspected;
use whymiss_model::prelude::*;

cause! {
    id: "cache-turned-off",
    severity: Warning,
    title: "An edit turns the cache off",
    explanation: "A rerun with this edit looks nothing up and stores nothing, whatever its key is.",
    fix: "Take the edit back, unless a cold start is what you want.",
    supersedes: &[&super::same_key::CAUSE],
}

pub fn mark(rerun: &mut Inspected, setting: &str) {
    rerun.lookup.outcome = Outcome::NotWritten;
    rerun.findings.push(CAUSE.finding(format!(
        "With this edit of {setting} the cache is off, so a rerun compiles."
    )));
}
