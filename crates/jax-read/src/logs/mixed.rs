//! Reads events as those of several lookups that are under way at once.

use std::collections::HashSet;

use itertools::Itertools;
use whymiss_jax_key::entry;

use super::event::Event;
use super::lookup::{LoggedLookup, digest_of_key};
use super::message::{Kind, Message};

/// The SHA-256 of nothing.
const EMPTY_DIGEST: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
/// No more lookups than this are taken to be under way at once.
const MAX_AT_ONCE: usize = 128;

pub fn lookups<'a>(events: impl Iterator<Item = &'a Event> + Clone) -> Vec<LoggedLookup> {
    let messages = events.clone().map(|event| &event.message);
    let writes = messages.filter(|message| message.kind == Kind::Writing);
    let keys = writes.filter_map(|message| message.key.as_deref());
    let mut sorter = Sorter {
        written: keys.map(digest_of_key).collect(),
        ..Sorter::default()
    };
    events.for_each(|event| sorter.sort(event));
    sorter.finish()
}

#[derive(Default)]
struct Sorter<'a> {
    lookups: Vec<LoggedLookup>,
    /// Oldest first.
    under_way: Vec<usize>,
    /// Where the last two events went.
    last: [Option<usize>; 2],
    /// The lookup that got a hash line, and another that could as well have got it.
    contests: Vec<(usize, usize, &'a Message)>,
    written: HashSet<&'a str>,
}

/// How strongly a lookup claims an event. The weightiest ground comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    is_foreseen: bool,
    suits_its_process: bool,
    is_named: bool,
    stage: Kind,
    hash_lines: usize,
}

impl<'a> Sorter<'a> {
    fn sort(&mut self, event: &'a Event) {
        let message = &*event.message;
        let under_way = self.under_way.iter().copied();
        let able = under_way.filter(|&index| self.lookups[index].accepts(event));
        let claimants = able.max_set_by_key(|&index| self.claim(&self.lookups[index], message));
        // A process that has just logged two lines in a row is likely to go on.
        let in_a_burst =
            self.last[1].filter(|last| self.last[0] == Some(*last) && claimants.contains(last));
        let chosen = in_a_burst.or(claimants.first().copied());
        self.last = [self.last[1], chosen.or(Some(self.lookups.len()))];
        let Some(chosen) = chosen else {
            if self.under_way.len() == MAX_AT_ONCE {
                self.under_way.remove(0);
            }
            self.under_way.push(self.lookups.len());
            return self.lookups.push(LoggedLookup::starting_with(event));
        };
        let is_rival = |&other: &usize| !are_alike(&self.lookups[chosen], &self.lookups[other]);
        if matches!(message.kind, Kind::Digest | Kind::Cumulative)
            && let Some(rival) = claimants.into_iter().find(is_rival)
        {
            self.contests.push((chosen, rival, message));
        }
        self.lookups[chosen].add(event);
        if message.kind == Kind::Finished {
            self.under_way.retain(|&index| index != chosen);
        }
    }

    fn claim(&self, lookup: &LoggedLookup, message: &Message) -> Claim {
        // After the first entry, and after an empty one, the running hash is known beforehand.
        let expected = match &lookup.entries[..] {
            [first] if &*first.name == entry::COMPUTATION => first.digest.as_deref(),
            [.., before, last] if last.digest.as_deref() == Some(EMPTY_DIGEST) => {
                before.cumulative.as_deref()
            }
            _ => None,
        };
        let is_written = |key| self.written.contains(key);
        let is_process_zero = || match lookup.owner() {
            Some(owner) => owner == 0,
            None => lookup.key_digest().is_some_and(is_written),
        };
        let is_about_writing = message.kind.stage() == Kind::NotProcessZero;
        let last = lookup.entries.last();
        let is_half_done = last.is_some_and(|it| it.cumulative.is_none());
        Claim {
            is_foreseen: message.kind == Kind::Cumulative && expected == message.value.as_deref(),
            suits_its_process: is_about_writing
                && is_process_zero() != (message.kind == Kind::NotProcessZero),
            is_named: lookup.is_about(message) == Some(true),
            stage: lookup.stage(),
            hash_lines: 2 * lookup.entries.len() - usize::from(is_half_done),
        }
    }

    /// Two lookups that waited for the same line are in doubt unless both got the same.
    fn finish(mut self) -> Vec<LoggedLookup> {
        for (chosen, rival, message) in self.contests {
            let (own, other) = (&self.lookups[chosen], &self.lookups[rival]);
            let entry = message.subject.as_deref().and_then(|it| other.entry(it));
            let digest = entry.and_then(|entry| match message.kind {
                Kind::Digest => entry.digest.as_ref(),
                _ => entry.cumulative.as_ref(),
            });
            if digest != message.value.as_ref() || own.devices() != other.devices() {
                self.lookups[chosen].is_in_doubt = true;
                self.lookups[rival].is_in_doubt = true;
            }
        }
        self.lookups
    }
}

/// Whether it makes no difference which of the two gets the next line.
fn are_alike(a: &LoggedLookup, b: &LoggedLookup) -> bool {
    let [own, other] = [a, b].map(|lookup| lookup.entries.iter().map(|entry| &entry.digest));
    own.eq(other) && a.devices() == b.devices()
}
