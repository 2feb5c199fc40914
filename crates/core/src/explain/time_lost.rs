//! How long a launch spent compiling what the cache did not serve.

use std::collections::BTreeMap;

use whymiss_report::{Finding, Lookup};

use super::causes::{FindingExt, logs as cause};
use crate::model::Inspected;
use crate::words;

const MOST_NAMED: usize = 5;

pub(crate) fn time_lost(launch: &[Inspected]) -> Option<Finding> {
    let mut by_rank: BTreeMap<Option<u32>, Vec<(f64, &Lookup)>> = BTreeMap::new();
    for lookup in launch.iter().map(|it| &it.lookup) {
        if let Some(seconds) = lookup.seconds_lost() {
            by_rank
                .entry(lookup.rank)
                .or_default()
                .push((seconds, lookup));
        }
    }
    let total = |compiles: &[(f64, &Lookup)]| compiles.iter().map(|it| it.0).sum::<f64>();
    let slowest = by_rank
        .into_iter()
        .max_by(|a, b| total(&a.1).total_cmp(&total(&b.1)));
    let (rank, mut compiles) = slowest?;
    compiles.sort_by(|a, b| b.0.total_cmp(&a.0));
    let has_other_ranks = launch.iter().any(|it| it.lookup.rank != rank);
    let run = words::shorten(&compiles[0].1.run, 60);
    let who = match rank.filter(|_| has_other_ranks) {
        Some(rank) => format!("Rank {rank}, the slowest of {run},"),
        None => format!("Run {run}"),
    };
    let (seconds, count) = (total(&compiles), words::count(compiles.len(), "compile"));
    let summary = format!("{who} spent {seconds:.2} s on {count} that the cache did not serve.");
    let longest = compiles.iter().take(MOST_NAMED);
    Some(longest.fold(
        cause::TIME_LOST.finding(summary),
        |finding, (seconds, lookup)| {
            finding.value(
                lookup.module.as_deref().unwrap_or("unnamed"),
                format!("{seconds:.2} s"),
            )
        },
    ))
}
