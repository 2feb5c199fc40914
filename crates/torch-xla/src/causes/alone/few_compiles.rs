use whymiss_model::Compile;

use super::graph_keeps_changing::Trigger;
use crate::prelude::*;
use crate::read::metrics::Metrics;

cause! {
    id: "torch-few-compiles",
    severity: Note,
    title: "Few compiles",
    explanation: "The metrics count far fewer compiles than steps, or only a handful. Long ones come from a large \
        graph, and not from compiling again.",
    fix: "Recompiles are not why the job is slow. Look at the input pipeline, at transfers, and at a profile.",
    affects: "torch-xla 2.2 to 2.9",
}

/// For one compile, in seconds.
const LONG: f64 = 60.0;
const LARGE_GRAPH_FIX: &str = "Make the graph smaller: call torch_xla.sync() in each round of a Python loop, so that \
    the rounds are not unrolled into one graph. xr.initialize_cache(path) saves the compile in later launches.";

/// `graphs` are the compiles that the same files tell of one by one.
pub fn detect(metrics: &Metrics, graphs: &[&Compile]) -> Option<Finding> {
    let compiles = metrics.compiles.filter(|&it| it > 0)?;
    let seconds = metrics.compile_seconds.unwrap_or(0.0);
    let count = words::count(compiles as usize, "compile");
    if seconds / (compiles as f64) < LONG {
        let steps = metrics.steps().filter(|&it| it >= 4 * compiles)?;
        let summary = format!("Nothing shows needless compiles: {count} in {steps} steps.");
        return Some(CAUSE.finding(summary));
    }
    let time = words::duration(seconds);
    let summary = format!("PyTorch/XLA spent {time} on only {count}, so a graph is very large.");
    let mut finding = CAUSE.finding(summary).advice(LARGE_GRAPH_FIX);
    for graph in graphs.iter().filter(|it| !it.is_served()).take(2) {
        let label = format!("{} ran a graph", graph.function.name);
        let why = graph.notes::<Trigger>().map_or("", |it| &it.0);
        finding = finding.message(&label, why).at(graph.called_at.as_deref());
    }
    Some(finding.severity(Severity::Warning))
}
