//! Puts the launches of one side in order: by their times, or else as the user gave them.

use std::collections::{HashMap, HashSet};

use whymiss_ingest::text::clock::YEAR_SECONDS;
use whymiss_model::{Clock, Run, RunKind, agreed, paths};
use whymiss_report::Outcome;

use super::File;

/// Cache folders come last. Returns whether the order of the launches is known.
pub fn sort_launches(runs: &mut [Run], files: &[&File]) -> bool {
    let is_launch =
        |run: &Run| run.kind == RunKind::Launch && (!run.is_empty() || run.extent.is_captured);
    runs.sort_by_key(|run| !is_launch(run));
    let count = runs.partition_point(is_launch);
    if count < 2 {
        return true;
    }
    let mut turns = HashMap::new();
    for file in files {
        for path in paths::upwards(&file.loaded.name) {
            turns.entry(path).or_insert(file.turn);
        }
    }
    let turn = |run: &Run| paths::upwards(&run.origin).find_map(|it| turns.get(it).copied());
    sort(&mut runs[..count], turn)
}

fn sort(runs: &mut [Run], turn: impl Fn(&Run) -> Option<u32>) -> bool {
    runs.sort_by_cached_key(&turn);
    if let Some(Some(clock)) = agreed(runs.iter().map(|it| Some(it.extent.start?.clock))) {
        let seconds = |run: &Run| run.extent.start.map_or(0.0, |it| it.seconds);
        let latest = runs.iter().map(seconds).fold(0.0, f64::max);
        // With no year, January follows December.
        let time = |run: &Run| match seconds(run) {
            it if clock == Clock::Yearless && latest - it > YEAR_SECONDS / 2.0 => it + YEAR_SECONDS,
            it => it,
        };
        runs.sort_by(|a, b| time(a).total_cmp(&time(b)));
        return true;
    }
    let mut is_known = true;
    for together in runs.chunk_by_mut(|a, b| turn(a) == turn(b)) {
        match together {
            [a, b] if a.origin != b.origin && hits_entry_of(a, b) => std::mem::swap(a, b),
            [a, b] if a.origin != b.origin => is_known &= hits_entry_of(b, a),
            _ => is_known &= together.iter().all(|it| it.origin == together[0].origin),
        }
    }
    is_known
}

fn hits_entry_of(reader: &Run, writer: &Run) -> bool {
    fn keys(run: &Run, outcome: Outcome) -> HashSet<&str> {
        let lookups = run.lookups.iter().filter(|it| it.lookup.outcome == outcome);
        lookups.filter_map(|it| it.lookup.key.as_deref()).collect()
    }
    !keys(reader, Outcome::Hit).is_disjoint(&keys(writer, Outcome::Miss))
}
