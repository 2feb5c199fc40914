use crate::prelude::*;

cause! {
    id: "key-under-other-hash",
    severity: Warning,
    title: "In the folder under another hash",
    explanation: "The module was stored before, but with something else in its key.",
    fix: "Compare this run with the one that filled the folder, using a capture or a log of \
        each.",
}

/// `others` are the folder's keys for the same module.
pub fn finding(key: &str, source: Source, others: &[&str]) -> Finding {
    let which = if source.is_firm() { "" } else { "assumed " };
    let summary =
        format!("The cache folder lacks the {which}key, but has the module under another hash.");
    let others = words::list(others.iter().map(|key| abridged(key)), 3);
    CAUSE.finding(summary).key(&abridged(key), others)
}
