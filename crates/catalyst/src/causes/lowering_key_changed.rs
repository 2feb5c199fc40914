use whymiss_model::prelude::*;

use crate::key::{Key, Part};

cause! {
    id: "lowering-key-changed",
    severity: Cause,
    title: "A lowering's key changed",
    explanation: "The two recordings look a function up with another callable, grad context or \
        pipeline. The cache lives for one lowering, so neither run could serve the other.",
    fix: "Compare the hits and misses within each run; keys do not carry over between runs.",
    affects: "Catalyst 0.11 to 0.15",
}

pub fn detect([a, b]: [&Key; 2], differing: &[String]) -> Vec<Finding> {
    let parts = a.parts.iter().zip(&b.parts);
    let changed = parts.filter(|(old, _)| differing.iter().any(|it| it == old.name));
    let finding = |(old @ Part { name, .. }, new): (&Part, &Part)| {
        let finding = CAUSE.finding(format!("The lookups differ in their {name}."));
        let summaries = [&old.summary, &new.summary];
        finding.program(name, summaries).entry(name)
    };
    changed.map(finding).collect()
}
