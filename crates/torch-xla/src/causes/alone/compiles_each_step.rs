use crate::prelude::*;
use crate::read::metrics::Metrics;

cause! {
    id: "torch-compiles-each-step",
    severity: Cause,
    title: "It compiles at nearly every step",
    explanation: "In a healthy run the count of compiles stops growing after the first few steps. \
        The seconds are for all compiles but two, at their mean.",
    fix: "Look for shapes that follow the data and for Python numbers that change. To see the line \
        that starts each compile, run it with PT_XLA_DEBUG_LEVEL=1 and load that log.",
    affects: "torch-xla 2.2 to 2.9",
}

const USUAL_COMPILES: u64 = 2;
const MIN_COMPILES: u64 = 8;

pub fn detect(metrics: &Metrics) -> Option<Finding> {
    let compiles = metrics.compiles.filter(|&it| it >= MIN_COMPILES)?;
    let finding = match metrics.steps() {
        Some(steps) if compiles < steps / 4 => return None,
        Some(steps) => CAUSE.finding(format!(
            "PyTorch/XLA compiled {compiles} times in {steps} steps: the graph keeps changing."
        )),
        None => CAUSE
            .finding(format!(
                "PyTorch/XLA compiled {compiles} times. The report does not say in how many steps."
            ))
            .severity(Severity::Warning),
    };
    let finding = match metrics.reads_from_device.filter(|&it| it >= compiles / 2) {
        Some(reads) => finding.fact("values read from the device", reads.to_string()),
        None => finding,
    };
    // Without the steps, these may all be compiles that a long run needs.
    let seconds = metrics
        .compile_seconds
        .filter(|_| metrics.steps().is_some());
    Some(
        finding
            .seconds(seconds.map(|it| it * (compiles - USUAL_COMPILES) as f64 / compiles as f64)),
    )
}
