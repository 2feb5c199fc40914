//! How each lookup of a process ended, judged from its messages and from the state of the cache.

use std::collections::HashSet;

use whymiss_jax_key::ending::{Ending, Reason, fails_to_open};
use whymiss_report::Outcome::{self, Hit, LoadFailed, Miss, NotWritten, Unknown, WriteFailed};

use super::lookup::LoggedLookup;
use super::message::{Kind, Message};
use super::process::Process;

/// The ending of each lookup. `evicted` gathers keys as it goes.
pub fn of<'a>(process: &'a Process, evicted: &mut HashSet<&'a str>) -> Vec<Ending> {
    let (notices, lookups) = (&process.notices, &process.lookups);
    let last_opening = notices.iter().rfind(|(_, it)| it.kind == Kind::Opened);
    let mut store = Store {
        last_opening: last_opening.map(|(place, _)| *place),
        is_heard: !notices.is_empty() || lookups.iter().any(|it| !it.entries.is_empty()),
        ..Store::default()
    };
    let (mut notices, mut endings) = (notices.iter().peekable(), Vec::new());
    for lookup in lookups {
        while let Some((_, notice)) = notices.next_if(|(place, _)| *place < lookup.places.end) {
            store.note(notice, evicted);
        }
        let error = lookup.value(Kind::ReadError);
        if error.is_some_and(|error| fails_to_open(error) || lookup.says(Kind::NoStoreToWrite)) {
            store.fault = Some((Reason::CannotOpen, error));
        }
        let is_last = lookup.places.end == process.places.end;
        let (outcome, mut reason, detail) = judge(lookup, &store, is_last);
        if outcome == Miss && lookup.key().is_some_and(|key| evicted.remove(key)) {
            reason = Some(Reason::Evicted);
        }
        endings.push(Ending {
            outcome,
            reason,
            detail,
            compile_seconds: seconds(lookup).filter(|_| outcome != Hit),
            lent: None,
            directory: store.directory.map(Into::into),
        });
    }
    notices.for_each(|(_, notice)| store.note(notice, evicted));
    endings
}

#[derive(Default)]
struct Store<'a> {
    directory: Option<&'a str>,
    /// Why there is none.
    fault: Option<(Reason, Option<&'a str>)>,
    last_opening: Option<usize>,
    /// Whether more than the compiler's logger was on, so that silence means something.
    is_heard: bool,
}

impl<'a> Store<'a> {
    fn note(&mut self, notice: &'a Message, evicted: &mut HashSet<&'a str>) {
        const SILENCE: Option<&str> = Some("JAX gave no reason.");
        match notice.kind {
            Kind::Opened => (self.directory, self.fault) = (notice.value.as_deref(), None),
            Kind::Reset => (self.directory, self.fault) = (None, None),
            Kind::OpeningFailed => self.fault = Some((Reason::CannotOpen, SILENCE)),
            Kind::Disabled => self.fault = Some((Reason::CacheDisabled, None)),
            Kind::Evicted => evicted.extend(notice.key.as_deref()),
            _ => {}
        }
    }
}

type Judgement = (Outcome, Option<Reason>, Option<String>);

fn judge(lookup: &LoggedLookup, store: &Store, is_last: bool) -> Judgement {
    let says = |kind| lookup.says(kind);
    let text = |kind| lookup.value(kind).map(str::to_owned);
    let kinds = || lookup.messages.iter().map(|message| message.kind);
    let is_of_writing = |kind: Kind| (Kind::NotProcessZero..Kind::Finished).contains(&kind);
    let has_compiled = says(Kind::Miss) || kinds().any(is_of_writing);
    let mut from_writing = kinds().skip_while(|&kind| kind != Kind::Writing);
    let write_error = lookup.value(Kind::WriteError).unwrap_or_default();
    // The logger that tells of the options also tells of every hit and every refusal to write.
    let went_past_the_cache =
        says(Kind::Options) && lookup.entries.is_empty() && (says(Kind::Finished) || !is_last);
    if lookup.is_passed_over {
        (Unknown, Some(Reason::OtherPgleKey), None)
    } else if says(Kind::Hit) {
        (Hit, None, None)
    } else if says(Kind::ReadError) {
        let reason = store.fault.map(|(reason, _)| reason);
        (LoadFailed, reason, text(Kind::ReadError))
    } else if says(Kind::Inconsistent) || write_error.contains("cache inconsistency") {
        (WriteFailed, Some(Reason::Inconsistent), None)
    } else if says(Kind::WriteError) {
        (WriteFailed, None, text(Kind::WriteError))
    } else if says(Kind::NoKey) {
        (NotWritten, Some(Reason::NoKey), text(Kind::NoKey))
    } else if says(Kind::UnsupportedRuntime) {
        let runtime = text(Kind::UnsupportedRuntime);
        (NotWritten, Some(Reason::PlatformUnsupported), runtime)
    } else if says(Kind::NoStoreToRead) || says(Kind::NoStoreToWrite) {
        let (reason, detail) = why_no_store(lookup, store);
        (NotWritten, Some(reason), detail)
    } else if says(Kind::FileFound) && !has_compiled {
        (Hit, None, None)
    } else if from_writing.any(|kind| kind == Kind::FileFound) {
        (Miss, Some(Reason::Checking), None)
    } else if says(Kind::FileFound) {
        (LoadFailed, Some(Reason::FoundNotUsed), None)
    } else if let Some((reason, detail)) = lookup.messages.iter().find_map(|it| why_withheld(it)) {
        (NotWritten, Some(reason), detail)
    } else if says(Kind::Writing) {
        (Miss, None, None)
    } else if has_compiled || says(Kind::FileAbsent) {
        (Miss, Some(Reason::WriteUnseen), None)
    } else if went_past_the_cache && store.is_heard {
        (NotWritten, Some(Reason::NotConsulted), None)
    } else {
        (Unknown, None, None)
    }
}

fn why_no_store(lookup: &LoggedLookup, store: &Store) -> (Reason, Option<String>) {
    let too_late = |detail| (Reason::DirectoryTooLate, Some(detail));
    let is_opened_later = store.last_opening > Some(lookup.places.end);
    match (store.fault, lookup.named_directory()) {
        (Some((reason, detail)), _) => (reason, detail.map(Into::into)),
        // An empty name, which JAX takes for no directory, shows as the current one.
        (_, Some(directory)) if directory != "." => too_late(format!("{directory} was not opened")),
        _ if is_opened_later => too_late("compiled before the directory was set".into()),
        _ => (Reason::NoDirectory, None),
    }
}

fn why_withheld(message: &Message) -> Option<(Reason, Option<String>)> {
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
}

/// The time of the compiler alone if that was logged, or else with the lookup around it.
fn seconds(lookup: &LoggedLookup) -> Option<f64> {
    let of = |kind| lookup.message(kind)?.number();
    let alone = of(Kind::TooQuick).or(of(Kind::SlowEnough));
    alone.or(lookup.seconds[2])
}
