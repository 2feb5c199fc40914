//! Decides which processes, of one file or of several, were the ranks of one launch.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use whymiss_ingest::text::phrases::contains_any;
use whymiss_ingest::text::{clock, names};
use whymiss_model::paths::{self, natural_order};
use whymiss_model::{Extent, Located, Start};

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

#[derive(Default)]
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
        for process in log.processes.iter().filter(|it| !it.lookups.is_empty()) {
            let label = &process.label;
            let is_rank = |_: &u32| has_rank_zero || !process.is_labelled_by_pid();
            let rank_of_file = rank_of_file.filter(|_| label.name.is_none());
            let member = Member {
                log,
                process,
                rank: label.rank.filter(is_rank).or(rank_of_file),
                is_distributed: process.is_distributed(),
            };
            let recent = &family[family.len().saturating_sub(MAX_TRIED)..];
            let admitting = recent.iter().filter(|&&it| groups[it].admits(&member));
            let distance = |&&index: &&usize| groups[index].distance_to(&member);
            match admitting.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(&index) => groups[index].add(member),
                None => {
                    family.push(groups.len());
                    groups.push_mut(Group::default()).add(member);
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
    let times = named.filter_map(|log| log.processes.iter().map(|it| it.times).fold(None, span_of));
    let mut in_order = times.sorted_by(|a, b| a.0.total_cmp(&b.0)).tuple_windows();
    logs.iter().any(|log| rank_in_name(log) == Some(0)) || in_order.any(|(a, b)| b.0 <= a.1)
}

/// A file's name and its folder's; the folders above say nothing of ranks.
fn path_ending(path: &str) -> &str {
    let start = path.rmatch_indices('/').nth(1);
    start.map_or(path, |(at, _)| &path[at + 1..])
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn name_reruns(groups: &mut [Group]) {
    let namesakes = groups.iter_mut().into_group_map_by(|it| it.name.clone());
    for reruns in namesakes.into_values().filter(|it| it.len() > 1) {
        for (group, number) in reruns.into_iter().zip(1..) {
            group.name += &format!(", run {number}");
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
    fn add(&mut self, member: Member<'a>) {
        if self.members.is_empty() {
            (self.name, self.origin) = (member.file().into(), member.log.path.to_string());
        } else if *member.log.path != self.origin {
            let folder = member.log.folder();
            let mut first_two = self.members.iter().take(2);
            let is_shared = first_two.all(|it| it.log.folder() == folder);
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
        let is_open = |it: &&Member| !it.process.says(Kind::Ended);
        let shows_start =
            |it: &Member| it.process.says(Kind::Starting) || it.process.says(Kind::Opened);
        let members = &self.members;
        Extent {
            start: Start::earliest(members.iter().filter_map(start)),
            may_lack_start: !members.iter().any(shows_start),
            open_ends: members.iter().filter(is_open).map(|it| it.rank).collect(),
            ..Extent::default()
        }
    }

    /// In seconds, or else in lines of one file. Only the order matters.
    fn distance_to(&self, member: &Member) -> f64 {
        let last = &self.members[self.members.len() - 1];
        let places = [last, member].map(|it| it.process.places.start);
        match self.times.zip(member.process.times) {
            Some((own, other)) => (own.0 - other.0).abs(),
            None if last.log.path != member.log.path => f64::MAX,
            None => places[0].abs_diff(places[1]) as f64,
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
            let has_no_prefix = member.process.label == Label::default();
            return !is_taken && overlaps && is_distributed && has_no_prefix;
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
            let follows = gap.is_none() || (is_near && !self.is_rerun_by(member));
            return overlaps || is_mixed_in || (!is_parted && follows);
        }
        let name = without_digits(member.file());
        let counts_reruns = contains_any(path_ending(&name), RERUN_WORDS);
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
        let members = &mut self.members;
        let is_named_host = |it: &Member| it.is_distributed && it.process.label.name.is_some();
        if members.len() > 1 || is_named_host(&members[0]) {
            let lacks_ranks = members.len() > 1 && members.iter().any(|it| it.rank.is_none());
            for member in members.iter_mut() {
                member.rank = member.rank.or_else(|| member.process.rank_shown());
            }
            let ranks = members.iter().filter_map(|it| it.rank).unique();
            self.is_numbered = lacks_ranks && ranks.count() < members.len();
        }
        if self.is_numbered {
            members.sort_by_cached_key(|member| {
                let order: Vec<_> = natural_order(member.title()).collect();
                (member.process.says(Kind::NotProcessZero), order)
            });
            for (member, rank) in members.iter_mut().zip(0..) {
                member.rank = Some(rank);
            }
        }
        members.sort_by_key(|member| member.rank);
    }
}
