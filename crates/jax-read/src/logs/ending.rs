//! How each lookup of a process ended, judged from its messages and from the state of the cache.

use std::collections::HashSet;

use whymiss_jax_key::ending::{Ending, Reason, fails_to_open};
use whymiss_report::Outcome;

use super::lookup::LoggedLookup;
use super::message::{Kind, Message};
use super::process::Process;

/// Each lookup with its ending. `evicted` gathers keys as it goes.
pub fn of<'a>(
    process: &'a Process,
    evicted: &mut HashSet<&'a str>,
) -> Vec<(&'a LoggedLookup, Ending)> {
    let mut store = Store {
        last_opening: process
            .notices
            .iter()
            .rfind(|(_, it)| it.kind == Kind::Opened)
            .map(|it| it.0),
        is_heard: !process.notices.is_empty()
            || process.lookups.iter().any(|it| !it.entries.is_empty()),
        ..Store::default()
    };
    let mut notices = process.notices.iter().peekable();
    let mut endings = Vec::new();
    for lookup in &process.lookups {
        while let Some((_, notice)) = notices.next_if(|(place, _)| *place < lookup.places.end) {
            store.note(notice);
            evicted.extend(
                notice
                    .key
                    .as_deref()
                    .filter(|_| notice.kind == Kind::Evicted),
            );
        }
        let error = lookup.value(Kind::ReadError);
        if error.is_some_and(|error| fails_to_open(error) || lookup.says(Kind::NoStoreToWrite)) {
            store.fault = error.map(|error| (Reason::CannotOpen, error));
        }
        let is_last = lookup.places.end == process.places.end;
        let (outcome, reason, detail) = match judge(lookup, &store, is_last) {
            (Outcome::Miss, ..) if lookup.key().is_some_and(|key| evicted.remove(key)) => {
                (Outcome::Miss, Some(Reason::Evicted), None)
            }
            judged => judged,
        };
        let ending = Ending {
            outcome,
            reason,
            detail,
            compile_seconds: seconds(lookup).filter(|_| outcome != Outcome::Hit),
            lent: None,
            directory: store.directory.map(Into::into),
        };
        endings.push((lookup, ending));
    }
    let rest = notices.filter(|(_, notice)| notice.kind == Kind::Evicted);
    evicted.extend(rest.filter_map(|(_, notice)| notice.key.as_deref()));
    endings
}

#[derive(Default)]
struct Store<'a> {
    directory: Option<&'a str>,
    /// Why there is none.
    fault: Option<(Reason, &'a str)>,
    last_opening: Option<usize>,
    /// Whether more than the compiler's logger was on, so that silence means something.
    is_heard: bool,
}

impl<'a> Store<'a> {
    fn note(&mut self, notice: &'a Message) {
        match notice.kind {
            Kind::Opened => (self.directory, self.fault) = (notice.value.as_deref(), None),
            Kind::Reset => (self.directory, self.fault) = (None, None),
            Kind::OpeningFailed => self.fault = Some((Reason::CannotOpen, "JAX gave no reason.")),
            Kind::Disabled => self.fault = Some((Reason::CacheDisabled, "")),
            _ => {}
        }
    }
}

type Judgement = (Outcome, Option<Reason>, Option<String>);

fn judge(lookup: &LoggedLookup, store: &Store, is_last: bool) -> Judgement {
    let text = |kind| lookup.value(kind).map(str::to_owned);
    let not_written = |(reason, detail)| (Outcome::NotWritten, Some(reason), detail);
    let has_compiled = lookup.says(Kind::Miss)
        || (Kind::NotProcessZero..Kind::Finished).contains(&last_cache_stage(lookup));
    if lookup.is_passed_over {
        (Outcome::Unknown, Some(Reason::OtherPgleKey), None)
    } else if lookup.says(Kind::Hit) {
        (Outcome::Hit, None, None)
    } else if lookup.says(Kind::ReadError) {
        (
            Outcome::LoadFailed,
            store.fault.map(|(reason, _)| reason),
            text(Kind::ReadError),
        )
    } else if lookup.says(Kind::Inconsistent)
        || lookup
            .value(Kind::WriteError)
            .is_some_and(|it| it.contains("cache inconsistency"))
    {
        (Outcome::WriteFailed, Some(Reason::Inconsistent), None)
    } else if lookup.says(Kind::WriteError) {
        (Outcome::WriteFailed, None, text(Kind::WriteError))
    } else if let Some(why) = why_no_store(lookup, store) {
        not_written(why)
    } else if lookup.says(Kind::FileFound) && !has_compiled {
        (Outcome::Hit, None, None)
    } else if lookup.says(Kind::FileFound) {
        let mut from_writing = lookup
            .messages
            .iter()
            .skip_while(|it| it.kind != Kind::Writing);
        let is_checked = from_writing.any(|it| it.kind == Kind::FileFound);
        match is_checked {
            true => (Outcome::Miss, Some(Reason::Checking), None),
            false => (Outcome::LoadFailed, Some(Reason::FoundNotUsed), None),
        }
    } else if let Some(why) = why_withheld(lookup) {
        not_written(why)
    } else if has_compiled || lookup.says(Kind::FileAbsent) {
        let is_confirmed = lookup.says(Kind::Writing);
        (
            Outcome::Miss,
            (!is_confirmed).then_some(Reason::WriteUnseen),
            None,
        )
    } else if went_past_the_cache(lookup, is_last) && store.is_heard {
        not_written((Reason::NotConsulted, None))
    } else {
        (Outcome::Unknown, None, None)
    }
}

fn last_cache_stage(lookup: &LoggedLookup) -> Kind {
    let stages = lookup.messages.iter().map(|message| message.kind.stage());
    stages
        .filter(|&stage| stage < Kind::Finished)
        .max()
        .unwrap_or(Kind::Compiling)
}

/// The logger that tells of the options also tells of every hit and every refusal to write.
fn went_past_the_cache(lookup: &LoggedLookup, is_last: bool) -> bool {
    let went_on = lookup.says(Kind::Finished) || !is_last;
    lookup.says(Kind::Options) && lookup.entries.is_empty() && went_on
}

fn why_no_store(lookup: &LoggedLookup, store: &Store) -> Option<(Reason, Option<String>)> {
    let text = |kind| lookup.value(kind).map(str::to_owned);
    if lookup.says(Kind::NoKey) {
        return Some((Reason::NoKey, text(Kind::NoKey)));
    } else if lookup.says(Kind::UnsupportedRuntime) {
        return Some((Reason::PlatformUnsupported, text(Kind::UnsupportedRuntime)));
    } else if !lookup.says(Kind::NoStoreToRead) && !lookup.says(Kind::NoStoreToWrite) {
        return None;
    }
    Some(match (store.fault, lookup.named_directory()) {
        (Some((reason, detail)), _) => (reason, (!detail.is_empty()).then(|| detail.to_owned())),
        // An empty name, which JAX takes for no directory, shows as the current one.
        (None, Some(directory)) if directory != "." => (
            Reason::DirectoryTooLate,
            Some(format!("{directory} was not opened")),
        ),
        _ if store.last_opening > Some(lookup.places.end) => {
            let detail = "compiled before the directory was set";
            (Reason::DirectoryTooLate, Some(detail.into()))
        }
        _ => (Reason::NoDirectory, None),
    })
}

fn why_withheld(lookup: &LoggedLookup) -> Option<(Reason, Option<String>)> {
    lookup.messages.iter().find_map(|message| {
        let against = |unit: &str, bound: &str| {
            let (value, limit) = (message.value.as_ref()?, message.limit.as_ref()?);
            Some(format!("{value} {unit}; the {bound} is {limit} {unit}."))
        };
        Some(match message.kind {
            Kind::NotProcessZero => (Reason::NotProcessZero, None),
            Kind::HostCallbacks => (Reason::HostCallbacks, None),
            Kind::TooQuick => (Reason::TooQuick, against("s", "threshold")),
            Kind::TooSmall => (Reason::TooSmall, against("bytes", "threshold")),
            Kind::TooLarge => (Reason::TooLarge, against("bytes", "limit")),
            _ => return None,
        })
    })
}

/// The time of the compiler alone if that was logged, or else with the lookup around it.
fn seconds(lookup: &LoggedLookup) -> Option<f64> {
    let timed = [Kind::TooQuick, Kind::SlowEnough];
    timed
        .iter()
        .find_map(|&kind| lookup.message(kind)?.number())
        .or(lookup.seconds[2])
}
