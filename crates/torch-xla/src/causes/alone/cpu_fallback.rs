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
    let (fallbacks, steps) = (&metrics.fallbacks, metrics.steps());
    let commonest = fallbacks.iter().sorted_by(|a, b| b.1.cmp(a.1));
    let names = commonest.map(|(name, count)| match *count {
        Some(count) => format!("{name} ({})", words::times(count as usize)),
        None => name.clone(),
    });
    let names = words::list(names, 4);
    let mut finding = CAUSE.finding(format!("The graph is cut to run {names} on the CPU."));
    // Reading a loss now and then is usual.
    let is_usual = |(name, count): (&String, &Option<u64>)| {
        let is_rare = count.zip(steps).is_some_and(|(it, steps)| it < steps / 2);
        is_rare || name == "aten::_local_scalar_dense"
    };
    if fallbacks.iter().all(is_usual) {
        finding.severity = Severity::Warning;
    }
    (!fallbacks.is_empty()).then_some(finding)
}
