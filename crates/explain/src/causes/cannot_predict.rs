use whymiss_model::prelude::*;
use whymiss_report::{Lookup, Problem};

cause! {
    id: "cannot-predict",
    severity: Warning,
    title: "The rerun's key cannot be known",
    explanation: "The edit changes something that only the framework can work out, or an input is \
        missing.",
    fix: "Make the change, capture the rerun, and compare the two.",
    supersedes: &[&super::cannot_tell::CAUSE],
}

pub fn of_refusal(problem: &Problem) -> Finding {
    CAUSE.finding(format!("Nothing can be predicted. {problem}."))
}

/// For a key that is hashed from the bytes of all its entries.
pub fn of_missing_bytes(predicted: &Lookup) -> Option<Finding> {
    let mut entries = predicted.entries.iter();
    let entry = entries.find(|it| it.hashed_size.is_none())?;
    let (name, note) = (&entry.name, entry.note.as_deref());
    let note = note.unwrap_or("Only its digest is known, and the key needs its bytes.");
    Some(CAUSE.finding(format!(
        "The key of the rerun cannot be known, because of {name}. {note}"
    )))
}
