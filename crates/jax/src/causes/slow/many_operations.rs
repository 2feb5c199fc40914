use std::cmp::Reverse;

use crate::prelude::*;

cause! {
    id: "many-operations",
    severity: Cause,
    title: "Hundreds of operations outside jit",
    explanation: "Each operation outside jit is compiled alone, and is too quick to be cached by \
        default. A few dozen at start-up are normal.",
    fix: "Wrap the code that runs them in jax.jit, as in jax.jit(model.init).",
}

const MIN_COUNT: usize = 150;

pub fn detect(operations: &[&Compile]) -> Option<Finding> {
    operations.get(MIN_COUNT - 1)?;
    let places = operations.iter().filter_map(|it| it.called_at.as_deref());
    let mut counts = Vec::from_iter(places.counts());
    counts.sort_by_key(|&(place, count)| (Reverse(count), place));
    let count = words::count(operations.len(), "operation");
    let summary = format!("{count} outside jit each needed an executable of its own.");
    let finding = CAUSE
        .finding(summary)
        .each(counts.iter().take(3), |all, (place, count)| {
            all.fact("operations", count.to_string()).at(Some(place))
        })
        .when(counts.is_empty(), |it| it.command(CAPTURE_COMMAND))
        .seconds(Some(operations.iter().map(|it| it.seconds()).sum()));
    Some(finding.of_compiles(operations.iter().copied()))
}
