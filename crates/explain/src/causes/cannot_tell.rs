use whymiss_model::Inspected;
use whymiss_model::prelude::*;
use whymiss_report::{Entry, Lookup, Verdict};

cause! {
    id: "cannot-tell",
    severity: Warning,
    title: "Cannot tell",
    explanation: "The inputs lack the evidence for a verdict, or for its cause.",
    fix: "Repeat both runs with this command, and load what it writes.",
}

pub fn of_empty_run(a: &[&Inspected], b: &[&Inspected]) -> Option<Finding> {
    let (which, other) = match (a, b) {
        ([], []) => {
            let advice = "To compare keys, load a capture or a debug log of each run.";
            let finding = CAUSE.finding("Cannot tell: neither run shows a key.");
            return Some(finding.advice(advice));
        }
        ([], [other, ..]) => ("A", other),
        ([other, ..], []) => ("B", other),
        _ => return None,
    };
    let finding = CAUSE.finding(format!("Cannot tell: run {which} has no lookup."));
    Some(finding.command(other.framework.capture_command))
}

/// For a pair whose keys are not known to be the same, and for which no cause was found.
pub fn of_pair([a, b]: [&Lookup; 2], verdict: Verdict, differing: &[String]) -> Finding {
    let is_open = |entry: &&Entry| {
        let other = a.entry(&entry.name);
        !entry.source.is_firm() || other.is_some_and(|other| !other.source.is_firm())
    };
    let open = words::list(b.entries.iter().filter(is_open).map(|it| &it.name), 8);
    CAUSE.finding(match verdict {
        Verdict::Different if differing.is_empty() => {
            "The keys differ, but the inputs do not show in which entry.".into()
        }
        Verdict::Different => {
            let entries = words::list(differing, 8);
            format!("The keys differ in {entries}, but the inputs do not show how.")
        }
        _ if open.is_empty() => "Cannot tell whether the keys are equal: one is not known.".into(),
        _ => format!(
            "Cannot tell whether the keys are equal: {open} was neither recomputed nor logged."
        ),
    })
}
