//! Decides which processes are one launch.

use std::cmp::Reverse;

use whymiss_ingest::manifest::Captures;
use whymiss_ingest::text::names;
use whymiss_model::{Clock, RunKind, Start, agreed};

use crate::prelude::*;
use crate::read::{Process, Processes};

/// The ranks of a job may first compile this many seconds apart.
const RANKS_APART: f64 = 600.0;

/// Each as a run that has no compiles yet, with its processes.
pub fn among(artefacts: &Artefacts) -> Vec<(Run, Vec<Process>)> {
    let mut others = processes(artefacts);
    let captured = Vec::from_iter(others.extract_if(.., |it| it.launch.is_some()));
    let start = |it: &Process| it.times.map_or(0.0, |it| it[0]);
    others.sort_by(|a, b| start(a).total_cmp(&start(b)));
    let mut groups = Vec::<Vec<Process>>::new();
    for process in others {
        match groups.last_mut().filter(|it| belongs(&process, it)) {
            Some(group) => group.push(process),
            None => groups.push(vec![process]),
        }
    }
    groups.extend(grouped(captured, |it| it.launch.clone()));
    let mut launches = Vec::from_iter(groups.into_iter().map(launch));
    for alike in grouped(&mut launches, |it| it.0.origin.clone()) {
        for ((run, _), number) in alike.into_iter().skip(1).zip(2..) {
            run.name += &format!(" (run {number})");
        }
    }
    launches
}

/// Each process once, from the fullest of the files that tell of it.
fn processes(artefacts: &Artefacts) -> Vec<Process> {
    let (captures, mut pieces) = (Captures::among(artefacts), Vec::new());
    for file in artefacts.of::<Processes>() {
        let capture = captures.around(file.folder());
        let rank = names::rank_within(file.file_name());
        for mut process in file.0.iter().cloned() {
            let capture = capture.filter(|_| process.is_traced);
            process.rank = process.rank.or(rank.filter(|_| capture.is_none()));
            process.origin = capture.map_or(file.path.clone(), |it| it.0.into());
            process.launch = capture.map(|it| it.1.run.clone());
            pieces.push(process);
        }
    }
    let identity = |it: &Process| (it.origin.clone(), it.pid, it.rank.filter(|_| !it.is_traced));
    let whole = grouped(pieces, identity).into_iter();
    let mut all = Vec::from_iter(whole.filter_map(|it| it.into_iter().reduce(joined)));
    all.sort_by_key(|it| Reverse((it.launch.is_some(), it.is_traced, it.events.len())));
    let mut seen = HashMap::<_, Vec<[f64; 2]>>::new();
    all.retain(|it| {
        let known = seen.entry((it.pid, it.rank)).or_default();
        let times = it.times.filter(|_| it.pid != 0);
        let is_new = times.is_none_or(|own| known.iter().all(|&other| gap(other, own) > 0.0));
        known.extend(times);
        is_new && !it.is_empty()
    });
    all.sort_by(|a, b| paths::compare(&a.origin, &b.origin));
    all
}

fn joined(mut all: Process, next: Process) -> Process {
    all.events.extend(next.events);
    (all.rank, all.release) = (next.rank.or(all.rank), all.release.take().or(next.release));
    all.times = span([all.times, next.times].into_iter().flatten());
    all
}

fn belongs(process: &Process, group: &[Process]) -> bool {
    // The processes are in order of time, so the latest ones decide.
    let (last, latest) = (&group[group.len() - 1], group.iter().rev());
    let times = span(latest.clone().take(64).filter_map(|it| it.times));
    let apart = process.times.zip(times).map(|(a, b)| gap(a, b));
    let have_ranks = process.rank.is_some() && last.rank.is_some();
    if have_ranks && latest.take(1 << 14).all(|it| it.rank != process.rank) {
        return apart.is_none_or(|it| it < RANKS_APART);
    }
    paths::folder(&process.origin) == paths::folder(&last.origin)
        && apart.is_some_and(|it| it < 0.0)
}

fn launch(mut processes: Vec<Process>) -> (Run, Vec<Process>) {
    processes.sort_by_key(|it| it.rank);
    // The workers of a launch may have no rank of their own.
    if processes.iter().any(|it| it.rank.is_some()) {
        for it in &mut processes {
            it.rank.get_or_insert(0);
        }
    }
    let origins = Vec::from_iter(processes.iter().map(|it| it.origin.to_string()).unique());
    let is_captured = processes[0].launch.is_some();
    let folder = agreed(origins.iter().map(|it| paths::folder(it)));
    let folder = folder.filter(|it| origins.len() > 1 && !is_captured && !it.is_empty());
    let mut run = Run::new(folder.unwrap_or(&origins[0]), RunKind::Launch, Vec::new());
    if is_captured {
        run.extent.other_captures = origins[1..].to_vec();
    }
    let (clock, times) = (Clock::Yearless, processes.iter().filter_map(|it| it.times));
    run.extent.start = Start::earliest(times.map(|[seconds, _]| Start { clock, seconds }));
    (run, processes)
}

fn span(times: impl Iterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    times.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Negative if they overlap.
fn gap(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[1]).max(b[0] - a[1])
}
