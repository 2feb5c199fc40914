//! What a capture says of its run, whatever the framework.

use std::collections::HashSet;

use itertools::{Itertools, chain};
use whymiss_ingest::manifest::Captures;
use whymiss_model::{Artefact, Artefacts, Assembly, Clock, Run, RunKind, Start, paths};

/// Lies at the path of a capture that is still being written, or of the folder that will hold one.
pub struct Running;

impl Artefact for Running {
    fn description(&self) -> String {
        "running job".into()
    }
}

/// Gives each captured run its start and its end. A launch that compiled nothing becomes a run too,
/// of the first framework that has any.
pub fn complete(assemblies: &mut [Assembly], artefacts: &Artefacts, is_whole: bool) {
    let captures = Captures::among(artefacts);
    let ids_of = |run: &Run| {
        let origins = chain([&run.origin], &run.extent.other_captures);
        Vec::from_iter(origins.filter_map(|it| Some(&*captures.around(it)?.1.run)))
    };
    let runs = assemblies.iter().flat_map(|it| &it.runs);
    let mut known: HashSet<&str> = runs.flat_map(ids_of).collect();
    let all = captures.all().sorted_by(|a, b| paths::compare(a.0, b.0));
    let idle = all.filter(|it| known.insert(&it.1.run));
    let first_used = assemblies.iter().position(|it| !it.runs.is_empty());
    let runs = &mut assemblies[first_used.unwrap_or(0)].runs;
    runs.extend(idle.map(|it| Run::new(it.0, RunKind::Launch, Vec::new())));

    let mut running = HashSet::new();
    for mark in artefacts.of::<Running>() {
        let is_within = |root| paths::upwards(root).any(|it| *it == *mark.path);
        let own = captures.all().filter(|it| is_within(it.0)).collect_vec();
        running.extend(own.iter().map(|it| &*it.1.run));
        // Until its first compile, a launch has no capture.
        if own.is_empty() {
            let mut run = Run::new(&mark.path, RunKind::Launch, Vec::new());
            (run.extent.is_captured, run.extent.is_running) = (true, true);
            runs.push(run);
        }
    }

    for run in assemblies.iter_mut().flat_map(|it| &mut it.runs) {
        let (Some((_, manifest)), RunKind::Launch) = (captures.around(&run.origin), run.kind)
        else {
            continue;
        };
        let (ids, extent, clock) = (ids_of(run), &mut run.extent, Clock::SinceEpoch);
        extent.is_running = ids.iter().any(|it| running.contains(it));
        if !extent.is_running {
            extent.end = captures.end_of(&ids, is_whole);
            let times = manifest.started.zip(captures.end_time(&ids));
            extent.wall_seconds = times.map(|(start, end)| end - start);
        }
        let start = manifest.started.map(|seconds| Start { clock, seconds });
        extent.start = start.or(extent.start);
        extent.stand_in_cache.clone_from(&manifest.stand_in_cache);
        extent.is_captured = true;
    }
}
