//! What one process logged, and what that shows of its place among others.

use std::ops::Range;
use std::rc::Rc;

use super::devices::Devices;
use super::event::Label;
use super::lookup::LoggedLookup;
use super::message::{Kind, Message};

/// What one process logged in one launch; or several, if no prefix tells them apart.
#[derive(Default)]
pub struct Process {
    pub label: Label,
    pub lookups: Vec<LoggedLookup>,
    /// The messages that belong to no lookup, with their places.
    pub notices: Vec<(usize, Rc<Message>)>,
    pub places: Range<usize>,
    pub times: Option<(f64, f64)>,
    /// Whether it was seen to have two lookups under way at once.
    pub is_mixed: bool,
    /// Whether its lookups ran on the devices of different processes.
    pub has_several_ranks: bool,
}

impl Process {
    pub fn notices(&self, kind: Kind) -> impl Iterator<Item = &Message> {
        let notices = self.notices.iter().map(|(_, it)| &**it);
        notices.filter(move |it| it.kind == kind)
    }

    pub fn says(&self, kind: Kind) -> bool {
        self.notices(kind).next().is_some() || self.lookups.iter().any(|it| it.says(kind))
    }

    pub fn is_distributed(&self) -> bool {
        let has_remote_devices = |count: &Message| count.value != count.limit;
        let mut devices = self.lookups.iter().filter_map(LoggedLookup::devices);
        self.says(Kind::Connecting)
            || self.says(Kind::NotProcessZero)
            || self.notices(Kind::DeviceCount).any(has_remote_devices)
            || devices.any(Devices::has_other_than_process_zero)
    }

    /// Whether a number that may be a pid fails to be the rank that the rest of its log shows.
    pub fn is_labelled_by_pid(&self) -> bool {
        let is_other = |rank| Some(rank) != self.label.rank;
        self.label.may_be_pid && (!self.is_distributed() || self.rank_shown().is_some_and(is_other))
    }

    /// A program that runs on one process's devices was compiled by that process.
    pub fn rank_shown(&self) -> Option<u32> {
        self.lookups.iter().find_map(LoggedLookup::owner)
    }

    /// Where no prefix tells ranks apart, a lookup's own devices may.
    pub fn rank_of(&self, lookup: &LoggedLookup) -> Option<u32> {
        (self.has_several_ranks && !lookup.is_in_doubt).then(|| lookup.owner())?
    }
}

pub fn span_of(a: Option<(f64, f64)>, b: Option<(f64, f64)>) -> Option<(f64, f64)> {
    let both = a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
    both.or(a).or(b)
}
