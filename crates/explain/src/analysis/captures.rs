//! What a capture says of its run, whatever the framework.

use std::collections::HashSet;

use whymiss_ingest::manifest::Captures;
use whymiss_model::{Artefacts, Assembly, Clock, Run, RunKind, Start, paths};

/// Gives each captured run its start and its end. A launch that compiled nothing becomes a run too,
/// of the first framework that has any.
pub fn complete(assemblies: &mut [Assembly], artefacts: &Artefacts, is_whole: bool) {
    let captures = Captures::among(artefacts);
    let ids_of = |run: &Run| {
        let origins = [&run.origin].into_iter().chain(&run.extent.other_captures);
        Vec::from_iter(
            origins
                .filter_map(|it| captures.around(it))
                .map(|it| &*it.1.run),
        )
    };
    let mut known: HashSet<&str> = assemblies
        .iter()
        .flat_map(|it| &it.runs)
        .flat_map(ids_of)
        .collect();
    let mut all = Vec::from_iter(captures.all());
    all.sort_by(|a, b| paths::compare(a.0, b.0));
    let idle = all.into_iter().filter(|it| known.insert(&it.1.run));
    let first_used = assemblies
        .iter()
        .position(|it| !it.runs.is_empty())
        .unwrap_or(0);
    assemblies[first_used]
        .runs
        .extend(idle.map(|it| Run::new(it.0, RunKind::Launch, Vec::new())));

    for run in assemblies
        .iter_mut()
        .flat_map(|it| &mut it.runs)
        .filter(|it| it.kind == RunKind::Launch)
    {
        if let Some((_, manifest)) = captures.around(&run.origin) {
            let start = manifest.started.map(|seconds| Start {
                clock: Clock::SinceEpoch,
                seconds,
            });
            let ids = ids_of(run);
            run.extent.is_running = captures.is_running(&ids);
            if !run.extent.is_running {
                run.extent.end = captures.end_of(&ids, is_whole);
                run.extent.wall_seconds = captures
                    .end_time(&ids)
                    .zip(manifest.started)
                    .map(|(end, start)| end - start);
            }
            run.extent.start = start.or(run.extent.start);
            run.extent
                .stand_in_cache
                .clone_from(&manifest.stand_in_cache);
            run.extent.is_captured = true;
        }
    }
}
