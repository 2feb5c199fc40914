//! Cuts a stream where one launch of the program ends and the next begins.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use whymiss_jax_key::entry;
use whymiss_model::digests_agree;

use super::event::{Event, Label};
use super::lookup::LoggedLookup;
use super::message::Kind;
use super::process::{Process, span_of};
use super::untangle;

/// Python cannot start and import JAX in less.
const QUICKEST_START: f64 = 0.3;
/// A process has one digest for each of these.
const FIXED_ENTRIES: &[&str] = &[entry::JAXLIB_VERSION, entry::COMPRESSION];

pub fn split(label: Label, events: &[Event], breaks: &[(usize, Kind)]) -> Vec<Process> {
    let notices = events.iter().filter(|it| it.message.kind > Kind::Finished);
    let mut splitter = Splitter {
        label,
        breaks,
        announces_starts: notices.clone().any(|it| sign(it).is_some()),
        ..Splitter::default()
    };
    let mut notices = notices.peekable();
    let mut lookups = untangle::lookups(events).into_iter().peekable();
    while let Some(lookup) = lookups.next() {
        // The cache is opened in the middle of a process's first lookup.
        let next_start = lookups.peek().map_or(usize::MAX, |it| it.places.start);
        let ends_at_hashes = lookup.stage() == Kind::Digest;
        let is_ahead = |event: &&Event| {
            let is_own_opening = ends_at_hashes && event.message.kind == Kind::Opened;
            event.place < next_start && (event.place < lookup.places.end || is_own_opening)
        };
        let before = notices.peeking_take_while(is_ahead).collect_vec();
        if splitter.starts_anew(&lookup, &before) {
            splitter.cut();
        }
        before.into_iter().for_each(|event| splitter.note(event));
        splitter.add(lookup);
    }
    notices.for_each(|event| splitter.note(event));
    splitter.cut();
    splitter.done
}

type Sign = (Kind, Option<Rc<str>>);

/// Which of the lines that come once in each process this is, if any.
fn sign(event: &Event) -> Option<Sign> {
    match event.message.kind {
        Kind::Starting => Some((Kind::Starting, event.message.value.clone())),
        kind @ (Kind::Connecting | Kind::Opened) => Some((kind, None)),
        _ => None,
    }
}

#[derive(Default)]
struct Splitter<'a> {
    label: Label,
    breaks: &'a [(usize, Kind)],
    /// Whether the log has lines that show where a process starts.
    announces_starts: bool,
    done: Vec<Process>,
    current: Process,
    signs: HashMap<Sign, usize>,
    modules: HashSet<Option<String>>,
}

impl Splitter<'_> {
    fn starts_anew(&self, lookup: &LoggedLookup, before: &[&Event]) -> bool {
        let (lookups, end) = (&self.current.lookups, self.current.places.end);
        if lookups.is_empty() || lookup.places.start < end {
            return false;
        }
        let (first, last) = (&lookups[0], &lookups[lookups.len() - 1]);
        let later = &self.breaks[self.breaks.partition_point(|&(place, _)| place < end)..];
        let between = later.iter().take_while(|it| it.0 <= lookup.places.start);
        let strongest_break = between.map(|&(_, kind)| kind).min();
        let differs = |name: &&str| {
            let digests = last.digest(name).zip(lookup.digest(name));
            digests.is_some_and(|(a, b)| !digests_agree(a, b))
        };
        let pause = last.times.zip(lookup.times).map(|(a, b)| b.0 - a.1);
        let repeats_first =
            first.key_digest().is_some() && first.key_digest() == lookup.key_digest();
        let seems_rerun = !self.announces_starts
            && !self.current.is_mixed
            && pause.is_none_or(|pause| pause.abs() > QUICKEST_START)
            && (repeats_first || differs(&entry::FLAGS) || pause.is_some_and(|pause| pause < 0.0));
        strongest_break == Some(Kind::Command)
            || (strongest_break.is_some() && self.modules.contains(&lookup.name()))
            || FIXED_ENTRIES.iter().any(differs)
            || self.has_extra_start(before)
            || seems_rerun
    }

    /// Whether a line that each process logs once comes more often than there are processes.
    fn has_extra_start(&self, notices: &[&Event]) -> bool {
        let processes = self.signs.values().max().unwrap_or(&1);
        let was_reset = notices.iter().any(|it| it.message.kind == Kind::Reset);
        notices.iter().filter_map(|it| sign(it)).any(|sign| {
            let may_repeat = sign.0 == Kind::Opened && (was_reset || self.current.is_mixed);
            !may_repeat && self.signs.get(&sign) >= Some(processes)
        })
    }

    fn note(&mut self, event: &Event) {
        let process = &mut self.current;
        if let Some(sign) = sign(event) {
            *self.signs.entry(sign).or_default() += 1;
            // XLA's own lines have another format, which may have a date where the others have none.
            process.times = span_of(process.times, event.time.map(|time| (time, time)));
        } else if event.message.kind == Kind::Reset {
            self.signs.remove(&(Kind::Opened, None));
        }
        process.notices.push((event.place, event.message.clone()));
    }

    fn add(&mut self, lookup: LoggedLookup) {
        let process = &mut self.current;
        match process.lookups.last() {
            None => process.places = lookup.places.clone(),
            Some(last) => {
                let is_pgle = lookup.is_passed_over || last.is_passed_over;
                process.is_mixed |= lookup.places.start < process.places.end && !is_pgle;
                process.places.end = process.places.end.max(lookup.places.end);
            }
        }
        process.times = span_of(process.times, lookup.times);
        self.modules.insert(lookup.name());
        process.lookups.push(lookup);
    }

    fn cut(&mut self) {
        let mut process = std::mem::take(&mut self.current);
        process.label = self.label.clone();
        let owners = process.lookups.iter().filter_map(LoggedLookup::owner);
        process.has_several_ranks = owners.dedup().count() > 1;
        process.lookups.shrink_to_fit();
        self.done.push(process);
        self.signs.clear();
        self.modules.clear();
    }
}
