//! Decides which processes, of one file or of several, were the ranks of one launch.

use std::collections::{HashMap, HashSet};

use whymiss_ingest::text::clock;
use whymiss_ingest::text::names;
use whymiss_model::Located;
use whymiss_model::paths::{self, natural_order};
use whymiss_model::{Extent, Start};

use super::event::Label;
use super::log::Log;
use super::message::Kind;
use super::process::{Process, span_of};

/// Seconds by which the logs of two ranks may fail to overlap, where something else ties them.
const SLACK: f64 = 120.0;
/// A process is held against no more of the latest launches than this.
const MAX_TRIED: usize = 64;
/// In a file's name, these count launches rather than hosts.
const RERUN_WORDS: &[&str] = &["run", "try", "attempt"];

pub struct Group<'a> {
    pub name: String,
    pub origin: String,
    pub members: Vec<Member<'a>>,
    /// Whether the ranks are only our numbering of hosts or files.
    pub is_numbered: bool,
    times: Option<(f64, f64)>,
    ranks: HashSet<u32>,
    writers: HashSet<(&'a str, &'a Label)>,
    is_distributed: bool,
}

pub struct Member<'a> {
    pub log: &'a Located<Log>,
    pub process: &'a Process,
    pub rank: Option<u32>,
    is_distributed: bool,
}

pub fn group(logs: &[Located<Log>]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    let mut families: HashMap<String, Vec<usize>> = HashMap::new();
    let mut processes = logs.iter().flat_map(|log| &log.processes);
    let names_are_ranks = names_are_ranks(logs);
    // No pid is 0.
    let has_rank_zero = processes.any(|process| process.label.rank == Some(0));
    for log in logs {
        let rank_of_file = rank_in_name(log)
            .filter(|_| names_are_ranks || log.processes.iter().any(Process::is_distributed));
        let family = families.entry(without_digits(log.folder())).or_default();
        for process in log
            .processes
            .iter()
            .filter(|process| !process.lookups.is_empty())
        {
            let label = &process.label;
            let own_rank = label
                .rank
                .filter(|_| has_rank_zero || !process.is_labelled_by_pid());
            let rank = own_rank.or(rank_of_file.filter(|_| label.name.is_none()));
            let is_distributed = process.is_distributed();
            let member = Member {
                log,
                process,
                rank,
                is_distributed,
            };
            let recent = &family[family.len().saturating_sub(MAX_TRIED)..];
            let admitting = recent
                .iter()
                .copied()
                .filter(|&index| groups[index].admits(&member));
            let distance = |index: usize| groups[index].distance_to(&member);
            match admitting.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
                Some(index) => groups[index].add(member),
                None => {
                    family.push(groups.len());
                    groups.push(Group::of(member));
                }
            }
        }
    }
    groups.iter_mut().for_each(Group::give_ranks);
    name_reruns(&mut groups);
    groups
}

fn rank_in_name(log: &Located<Log>) -> Option<u32> {
    names::rank_within(path_ending(&log.path))
}

/// `rank8` may as well be a hyperparameter. Ranks begin at 0, and run at the same time.
fn names_are_ranks(logs: &[Located<Log>]) -> bool {
    let named = logs.iter().filter(|log| rank_in_name(log).is_some());
    let mut times: Vec<_> = named
        .filter_map(|log| {
            log.processes
                .iter()
                .fold(None, |all, it| span_of(all, it.times))
        })
        .collect();
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    logs.iter().any(|log| rank_in_name(log) == Some(0))
        || times.windows(2).any(|it| it[1].0 <= it[0].1)
}

/// A file's name and its folder's; the folders above say nothing of ranks.
fn path_ending(path: &str) -> &str {
    path.rmatch_indices('/')
        .nth(1)
        .map_or(path, |(at, _)| &path[at + 1..])
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn name_reruns(groups: &mut [Group]) {
    let mut counts: HashMap<String, (usize, usize)> = HashMap::new();
    for group in groups.iter() {
        counts.entry(group.name.clone()).or_default().0 += 1;
    }
    for group in groups {
        if let Some((2.., seen)) = counts.get_mut(&group.name) {
            *seen += 1;
            group.name = format!("{}, run {seen}", group.name);
        }
    }
}

impl<'a> Member<'a> {
    /// The file that the lines were first written to.
    fn file(&self) -> &'a str {
        self.process.label.file.as_deref().unwrap_or(&self.log.path)
    }

    fn writer(&self) -> (&'a str, &'a Label) {
        (&self.log.path, &self.process.label)
    }

    /// What the user can know it by.
    pub fn title(&self) -> &'a str {
        self.process.label.name.as_deref().unwrap_or(self.file())
    }
}

impl<'a> Group<'a> {
    fn of(member: Member<'a>) -> Self {
        let mut group = Self {
            name: member.file().to_owned(),
            origin: member.log.path.to_string(),
            members: Vec::new(),
            is_numbered: false,
            times: None,
            ranks: HashSet::new(),
            writers: HashSet::new(),
            is_distributed: false,
        };
        group.add(member);
        group
    }

    fn add(&mut self, member: Member<'a>) {
        if *member.log.path != self.origin {
            let folder = member.log.folder();
            let is_shared = self
                .members
                .iter()
                .take(2)
                .all(|it| it.log.folder() == folder);
            let parent = paths::folder(folder);
            self.origin = if is_shared { folder } else { parent }.to_owned();
            self.name.clone_from(&self.origin);
        }
        self.times = span_of(self.times, member.process.times);
        self.ranks.extend(member.rank);
        self.writers.insert(member.writer());
        self.is_distributed |= member.is_distributed;
        self.members.push(member);
    }

    pub fn extent(&self) -> Extent {
        let start = |it: &Member| clock::start(it.process.times?.0, it.log.year);
        let open = self
            .members
            .iter()
            .filter(|it| !it.process.says(Kind::Ended));
        let shows_start =
            |it: &Member| it.process.says(Kind::Starting) || it.process.says(Kind::Opened);
        Extent {
            start: Start::earliest(self.members.iter().filter_map(start)),
            may_lack_start: !self.members.iter().any(shows_start),
            open_ends: open.map(|it| it.rank).collect(),
            ..Extent::default()
        }
    }

    /// In seconds, or else in lines of one file. Only the order matters.
    fn distance_to(&self, member: &Member) -> f64 {
        let last = &self.members[self.members.len() - 1];
        match self.times.zip(member.process.times) {
            Some((own, other)) => (own.0 - other.0).abs(),
            None if last.log.path != member.log.path => f64::MAX,
            None => last
                .process
                .places
                .start
                .abs_diff(member.process.places.start) as f64,
        }
    }

    fn admits(&self, member: &Member) -> bool {
        let last = &self.members[self.members.len() - 1];
        let is_taken = member.rank.is_some_and(|rank| self.ranks.contains(&rank));
        let times = self.times.zip(member.process.times);
        let gap = times.map(|(own, other)| (other.0 - own.1).max(own.0 - other.1));
        let is_near = gap.is_none_or(|gap| gap < SLACK);
        let overlaps = gap.is_some_and(|gap| gap <= 0.0);
        let is_distributed = self.is_distributed || member.is_distributed;
        if is_taken || self.writers.contains(&member.writer()) {
            // The logs of ranks may have been put one after another, with no prefix.
            return !is_taken
                && overlaps
                && is_distributed
                && member.process.label == Label::default();
        }
        if member.rank.is_some() && !self.ranks.is_empty() {
            // The hosts' clocks may be in different time zones.
            return is_near || is_distributed || last.file() == member.file();
        }
        if last.file() == member.file() {
            let places = (last.process.places.end, member.process.places.start);
            let breaks = &member.log.breaks;
            let next_break = breaks.get(breaks.partition_point(|&place| place < places.0));
            let is_parted = next_break.is_some_and(|&place| place <= places.1);
            let is_mixed_in = places.1 < places.0;
            return overlaps
                || is_mixed_in
                || (gap.is_none() && !is_parted)
                || (is_near && !is_parted && !self.is_rerun_by(member));
        }
        let name = without_digits(member.file());
        let counts_reruns = RERUN_WORDS
            .iter()
            .any(|word| path_ending(&name).contains(word));
        let is_named_alike = name == without_digits(last.file()) && !counts_reruns;
        match gap {
            Some(_) => overlaps && (is_distributed || is_named_alike),
            None => member.process.says(Kind::NotProcessZero) || (is_distributed && is_named_alike),
        }
    }

    /// For a process that began after the others had ended: it is their rerun if it hits what they
    /// wrote, or is seen to start without joining a job.
    fn is_rerun_by(&self, member: &Member) -> bool {
        let first = self.members[0].process;
        let hits_the_write = first.says(Kind::Writing) && member.process.says(Kind::Hit);
        let starts_alone = !self.is_distributed && member.process.says(Kind::Starting);
        !member.is_distributed && (hits_the_write || starts_alone)
    }

    /// Ranks that no prefix gave come from the devices, or else from the order of the names.
    fn give_ranks(&mut self) {
        if let [only] = &mut self.members[..]
            && only.is_distributed
            && only.process.label.name.is_some()
        {
            only.rank = only.rank.or_else(|| only.process.rank_shown());
        }
        if self.members.len() > 1 && self.members.iter().any(|member| member.rank.is_none()) {
            let shown = |member: &Member| member.rank.or_else(|| member.process.rank_shown());
            let shown: Vec<Option<u32>> = self.members.iter().map(shown).collect();
            let distinct: HashSet<u32> = shown.iter().flatten().copied().collect();
            self.is_numbered = distinct.len() < shown.len();
            self.members
                .iter_mut()
                .zip(shown)
                .for_each(|(member, rank)| member.rank = rank);
        }
        if self.is_numbered {
            self.members.sort_by_cached_key(|member| {
                let order: Vec<_> = natural_order(member.title()).collect();
                (member.process.says(Kind::NotProcessZero), order)
            });
            self.members
                .iter_mut()
                .zip(0..)
                .for_each(|(member, rank)| member.rank = Some(rank));
        }
        self.members.sort_by_key(|member| member.rank);
    }
}
