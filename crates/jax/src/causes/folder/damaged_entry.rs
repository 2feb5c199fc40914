use crate::prelude::*;

cause! {
    id: "damaged-entry",
    severity: Cause,
    title: "Damaged entry",
    explanation: "JAX writes an entry in place, so a killed job or a full disk leaves it cut \
        short. From 0.4.30 it is never replaced: every run warns and compiles again.",
    fix: "Delete the file. The next run writes it anew.",
}

const MAX_NAMED: usize = 5;

pub fn detect(contents: &Contents) -> Option<Finding> {
    let entries = contents.entries.iter();
    let damaged = Vec::from_iter(entries.filter_map(|(key, it)| Some((key, it.damage()?))));
    damaged.first()?;
    let count = words::count(damaged.len(), "damaged entry");
    let finding = CAUSE.finding(format!("The cache folder has {count}."));
    let named = damaged.into_iter().take(MAX_NAMED);
    Some(named.fold(finding, |finding, (key, damage)| finding.fact(key, damage)))
}
