use whymiss_jax_program::{PointerKind, Pointers};
use whymiss_model::Diagnosis;

use crate::prelude::*;

cause! {
    id: "partitioner-not-in-key",
    severity: Warning,
    title: "A custom partitioner is not in the key",
    explanation: "With its pointer removed, nothing of the partitioner's Python code is hashed, so \
        an edit to it gets the executable that the old code made.",
    fix: "Empty the cache, or change the custom hook's text, whenever the partitioning code \
        changes.",
    affects: "0.4.34 and later",
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let mut pointers = parts.facts()?.pointers.iter();
    let is_removed = parts.reading.recipe.pointers != Pointers::Kept;
    let pointer = pointers.find(|it| it.kind == PointerKind::Partitioner && is_removed)?;
    let finding = CAUSE.finding(format!(
        "{REMOVE_PARTITIONER} keeps the custom partitioner out of the key, so an edit to it gets \
         a stale hit."
    ));
    let finding = finding.program("custom call", &pointer.target);
    Some(finding.at(pointer.at.as_deref()).entry(entry::COMPUTATION))
}

/// For two lookups with one key whose partitioners have different addresses.
pub fn diagnosis() -> Diagnosis {
    Diagnosis {
        reason: "Each has its own custom partitioner, whose code neither the key nor the inputs show.",
        advice: CAUSE.remedy(),
    }
}
