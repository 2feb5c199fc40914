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
    let steps = metrics.steps();
    let rest = match steps {
        Some(steps) if compiles < steps / 4 => return None,
        Some(steps) => format!(" in {steps} steps: the graph keeps changing."),
        None => ". The report does not say in how many steps.".into(),
    };
    let mut finding = CAUSE.finding(format!("PyTorch/XLA compiled {compiles} times{rest}"));
    let needless = |all| all * (compiles - USUAL_COMPILES) as f64 / compiles as f64;
    match steps {
        Some(_) => finding.seconds = metrics.compile_seconds.map(needless),
        // Without the steps, these may all be compiles that a long run needs.
        None => finding.severity = Severity::Warning,
    }
    if let Some(reads) = metrics.reads_from_device.filter(|&it| it >= compiles / 2) {
        finding = finding.fact("values read from the device", reads.to_string());
    }
    Some(finding)
}
