use super::cpu_features;
use crate::prelude::*;

cause! {
    id: "cpu-tuning-hints",
    severity: Note,
    title: "A harmless warning about the CPU",
    explanation: "XLA compares the features that an executable was built with against the host's. \
        Tuning hints, such as prefer-no-gather, are no instructions and no host lists them, so it \
        warns even on the machine that wrote the entry.",
    fix: "Nothing to fix: the entry was loaded, and is safe to run.",
}

pub fn detect(logs: &[Located<Log>]) -> Option<Finding> {
    let [hints, instruction_sets] = cpu_features::named(logs)?;
    let names = words::list(&hints, 8);
    let summary = format!(
        "XLA's warning about another machine type is harmless: it names only tuning hints ({names})."
    );
    (instruction_sets.is_empty() && !hints.is_empty()).then(|| CAUSE.finding(summary))
}
