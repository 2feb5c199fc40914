use std::collections::BTreeSet;

use crate::prelude::*;

cause! {
    id: "first-trace",
    severity: Note,
    title: "First call",
    explanation: "The tracing cache lives in memory, so each process traces each function once. \
        The persistent cache is asked afterwards, and saves only compiling.",
    fix: "Nothing to fix. Look for lines that say PERSISTENT COMPILATION CACHE MISS instead.",
    affects: "JAX 0.4.24 and later",
}

pub fn finding(names: &BTreeSet<String>, assembly: &Assembly) -> Finding {
    let finding = CAUSE.finding(format!(
        "TRACING CACHE MISS was logged for the first call of {}. That is expected, and is not a \
         miss of the persistent cache.",
        words::list(names, 4)
    ));
    let outcomes = assembly.lookups().map(|it| it.lookup.outcome);
    match agreed(outcomes.filter(|it| *it != Outcome::Unknown)) {
        Some(Outcome::Hit) => finding.fact("persistent cache", "every lookup hit"),
        _ => finding,
    }
}
