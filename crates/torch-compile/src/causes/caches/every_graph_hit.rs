use whymiss_model::{CacheUse, agreed, of_slowest_rank};
use whymiss_report::Phases;

use crate::prelude::*;

cause! {
    id: "every-graph-hit",
    severity: Note,
    title: "Every graph hit the cache",
    explanation: "Dynamo traces the code at each launch, and only then can the keys be made. The first key also pays \
        for hashing torch's source.",
    fix: "Nothing needs to change.",
    scope: Scope::Progress,
}

pub fn detect(run: &Run) -> Option<Finding> {
    let has_hit = |it| attempt_of(it).is_some_and(|it| it.is_served_by(Cache::Autograd));
    let is_graph = |it: &&Compile| it.cache != CacheUse::Declined;
    let graphs = run.compiles.iter().filter(is_graph);
    agreed(graphs.map(has_hit)).filter(|&have_hit| have_hit)?;
    let slowest = of_slowest_rank(&run.compiles);
    let phases: Phases = slowest.iter().map(|it| it.phases).sum();
    let [tracing, reading] = [phases.trace_seconds?, phases.read_seconds?].map(words::duration);
    let summary = format!(
        "Every graph hit the cache. No cache saves the rest: {tracing} of Dynamo's tracing, and {reading} to make keys and load."
    );
    Some(CAUSE.finding(summary).of_compiles(run.compiles.first()))
}
