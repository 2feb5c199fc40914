use crate::prelude::*;
use crate::read::metrics::Metrics;

cause! {
    id: "torch-cpu-fallback",
    severity: Cause,
    title: "Operations fall back to the CPU",
    explanation: "An operation with no XLA lowering cuts the graph: what is pending is compiled \
        and run, and the values go to the CPU and back. One whose result has a shape that follows \
        the data, such as nonzero, also changes every graph after it.",
    fix: "Replace them with operations of fixed shape, such as torch.where and a mask in place of \
        nonzero or masked_select. aten::_local_scalar_dense is .item(): call it less often, after \
        the step.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect(metrics: &Metrics) -> Option<Finding> {
    let mut fallbacks = Vec::from_iter(&metrics.fallbacks);
    fallbacks.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let named = fallbacks.iter().map(|(name, count)| {
        count.map_or((*name).clone(), |it| {
            format!("{name} ({})", words::times(it as usize))
        })
    });
    let finding = CAUSE.finding(format!(
        "The graph is cut to run {} on the CPU.",
        words::list(named, 4)
    ));
    // Reading a loss now and then is usual.
    let is_frequent = |count: Option<u64>| {
        count
            .zip(metrics.steps())
            .is_none_or(|(count, steps)| count >= steps / 2)
    };
    fallbacks.first()?;
    let is_real = fallbacks
        .iter()
        .any(|(name, count)| *name != "aten::_local_scalar_dense" && is_frequent(**count));
    Some(if is_real {
        finding
    } else {
        finding.severity(Severity::Warning)
    })
}
