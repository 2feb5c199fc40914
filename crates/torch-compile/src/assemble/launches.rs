//! Decides which processes are one launch.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_ingest::manifest::Captures;
use whymiss_ingest::text::names;
use whymiss_model::{Artefacts, agreed, distinct, grouped, paths};

use crate::read::{Process, Processes};

/// The ranks of a job may first compile this many seconds apart.
const RANKS_APART: f64 = 600.0;

#[derive(Default)]
pub struct Launch {
    pub name: String,
    pub origin: String,
    pub is_captured: bool,
    pub other_captures: Vec<String>,
    pub times: Option<[f64; 2]>,
    /// Each with whether a trace tells of it, and not only a log.
    pub processes: Vec<(Process, bool)>,
}

struct Member {
    /// Its file, or its capture.
    origin: Rc<str>,
    /// The launch that its capture names.
    run: Option<String>,
    is_trace: bool,
    process: Process,
}

pub fn among(artefacts: &Artefacts) -> Vec<Launch> {
    let (captured, mut others): (Vec<_>, Vec<_>) = members(artefacts)
        .into_iter()
        .partition(|it| it.run.is_some());
    others.sort_by(|a, b| start(a).total_cmp(&start(b)));
    let mut groups = Vec::<Vec<Member>>::new();
    for member in others {
        match groups.last_mut().filter(|it| belongs(&member, it)) {
            Some(group) => group.push(member),
            None => groups.push(vec![member]),
        }
    }
    groups.extend(grouped(captured, |it| it.run.clone()));
    let mut counts = HashMap::<String, u32>::new();
    let named = |mut launch: Launch| {
        let count = counts
            .entry(launch.origin.clone())
            .and_modify(|it| *it += 1)
            .or_insert(1);
        launch.name = if *count > 1 {
            format!("{} (run {count})", launch.origin)
        } else {
            launch.origin.clone()
        };
        launch
    };
    groups.into_iter().map(launch).map(named).collect()
}

/// Each process once, from the fullest of the files that tell of it.
fn members(artefacts: &Artefacts) -> Vec<Member> {
    let captures = Captures::among(artefacts);
    let mut pieces = Vec::new();
    for file in artefacts.of::<Processes>() {
        let capture = captures.around(file.folder()).filter(|_| file.is_trace);
        let named_rank = names::rank_within(file.file_name()).filter(|_| capture.is_none());
        pieces.extend(file.all.iter().map(|it| Member {
            origin: capture.map_or(file.path.clone(), |it| it.0.into()),
            run: capture.map(|it| it.1.run.clone()),
            is_trace: file.is_trace,
            process: Process {
                rank: it.rank.or(named_rank),
                ..it.clone()
            },
        }));
    }
    let whole = grouped(pieces, |it| {
        (
            it.origin.clone(),
            it.process.pid,
            it.process.rank.filter(|_| !it.is_trace),
        )
    });
    let mut all = Vec::from_iter(
        whole
            .into_iter()
            .filter_map(|it| it.into_iter().reduce(joined)),
    );
    all.sort_by_key(|it| {
        std::cmp::Reverse((it.run.is_some(), it.is_trace, it.process.events.len()))
    });
    let mut seen = HashMap::<_, Vec<[f64; 2]>>::new();
    all.retain(|it| {
        let Some(times) = it.process.times.filter(|_| it.process.pid != 0) else {
            return true;
        };
        let known = seen.entry((it.process.pid, it.process.rank)).or_default();
        let is_new = !known.iter().any(|other| gap(*other, times) <= 0.0);
        known.push(times);
        is_new
    });
    all.retain(|it| !it.process.events.is_empty() || it.process.has_unnamed_limit);
    all.sort_by(|a, b| paths::compare(&a.origin, &b.origin));
    all
}

fn joined(mut first: Member, next: Member) -> Member {
    let (all, next) = (&mut first.process, next.process);
    all.events.extend(next.events);
    (all.rank, all.release) = (next.rank.or(all.rank), all.release.take().or(next.release));
    all.times = span([all.times, next.times]);
    first
}

fn belongs(member: &Member, group: &[Member]) -> bool {
    // The members are in order of time, so the latest ones decide.
    let last = &group[group.len() - 1];
    let apart = member
        .process
        .times
        .zip(span(group.iter().rev().take(64).map(|it| it.process.times)))
        .map(|(a, b)| gap(a, b));
    match member.process.rank.zip(last.process.rank) {
        Some((rank, _))
            if group
                .iter()
                .rev()
                .take(1 << 14)
                .all(|it| it.process.rank != Some(rank)) =>
        {
            apart.is_none_or(|it| it < RANKS_APART)
        }
        _ => {
            paths::folder(&member.origin) == paths::folder(&last.origin)
                && apart.is_some_and(|it| it < 0.0)
        }
    }
}

fn launch(mut members: Vec<Member>) -> Launch {
    members.sort_by_key(|it| it.process.rank);
    let origins = Vec::from_iter(distinct(members.iter().map(|it| it.origin.to_string())));
    let is_captured = members[0].run.is_some();
    let folder = agreed(origins.iter().map(|it| paths::folder(it)))
        .filter(|it| origins.len() > 1 && !is_captured && !it.is_empty());
    let has_ranks = HashSet::<_>::from_iter(members.iter().map(|it| it.process.rank)).len() > 1;
    // The workers of a launch may have no rank of their own.
    members
        .iter_mut()
        .filter(|_| has_ranks)
        .for_each(|it| it.process.rank = it.process.rank.or(Some(0)));
    Launch {
        origin: folder.unwrap_or(&origins[0]).into(),
        other_captures: if is_captured {
            origins[1..].to_vec()
        } else {
            Vec::new()
        },
        is_captured,
        times: span(members.iter().map(|it| it.process.times)),
        processes: members
            .into_iter()
            .map(|it| (it.process, it.is_trace))
            .collect(),
        ..Launch::default()
    }
}

fn start(member: &Member) -> f64 {
    member.process.times.map_or(0.0, |it| it[0])
}

fn span(times: impl IntoIterator<Item = Option<[f64; 2]>>) -> Option<[f64; 2]> {
    times
        .into_iter()
        .flatten()
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// Negative if they overlap.
fn gap(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[1]).max(b[0] - a[1])
}
