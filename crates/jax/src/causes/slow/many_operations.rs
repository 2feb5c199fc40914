use std::collections::BTreeMap;

use whymiss_model::Compile;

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
    let mut counts = BTreeMap::new();
    for place in operations.iter().filter_map(|it| it.called_at.as_deref()) {
        *counts.entry(place).or_insert(0) += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let summary = format!(
        "{} outside jit each needed an executable of its own.",
        words::count(operations.len(), "operation")
    );
    let finding = counts
        .iter()
        .take(3)
        .fold(CAUSE.finding(summary), |all, (place, count)| {
            all.fact("operations", count.to_string()).at(Some(place))
        });
    let finding = if counts.is_empty() {
        finding.command(CAPTURE_COMMAND)
    } else {
        finding
    };
    Some(
        finding
            .seconds(Some(operations.iter().map(|it| it.seconds()).sum()))
            .of_compiles(operations.iter().copied()),
    )
}
