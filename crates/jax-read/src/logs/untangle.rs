//! Sorts the events of one stream into lookups. Threads and unlabelled ranks mix theirs.

use itertools::Itertools;
use whymiss_jax_key::entry;

use super::event::Event;
use super::lookup::LoggedLookup;
use super::message::Kind;
use super::mixed;

/// PGLE computes up to three keys before it says which one it uses.
const PGLE_KEYS: usize = 3;
/// Other ranks may log this many events between two of those keys.
const MAX_BETWEEN_KEYS: usize = 64;

/// Events are taken to be mixed only if that leaves fewer loose ends than reading them in turn.
pub fn lookups(events: &[Event]) -> Vec<LoggedLookup> {
    let events = events.iter().filter(|it| it.message.kind <= Kind::Finished);
    let mut lookups = in_turn(events.clone());
    // No reading has fewer lookups than there are lines that end one.
    if !lookups.iter().all(|lookup| lookup.says(Kind::Finished)) {
        let mixed = mixed::lookups(events);
        if mixed.len() < lookups.len() {
            lookups = mixed;
        }
    }
    mark_pgle(&mut lookups);
    // A function may be lowered and never compiled. The last may still be compiling.
    let last = lookups.last().map(|it| it.places.start);
    // Reporters also pick out the "Compiling" lines alone.
    let has_only_those = lookups.iter().all(|it| it.stage() == Kind::Compiling);
    lookups.retain(|it| match it.stage() {
        Kind::Compiling => has_only_those,
        Kind::Lowered => Some(it.places.start) == last,
        _ => true,
    });
    lookups
}

fn in_turn<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<LoggedLookup> {
    let mut lookups: Vec<LoggedLookup> = Vec::new();
    let mut current = 0;
    for event in events {
        let has_its_key = |it: &LoggedLookup| {
            it.stage() < Kind::Hit && it.key_digest().is_some() && it.accepts(event)
        };
        let is_next = lookups.get(current).is_some_and(|it| it.accepts(event));
        if !is_next {
            let mut recent = (0..lookups.len()).rev().take(PGLE_KEYS);
            let earlier =
                recent.find(|&it| event.message.key.is_some() && has_its_key(&lookups[it]));
            current = earlier.unwrap_or(lookups.len());
        }
        match lookups.get_mut(current) {
            Some(lookup) => lookup.add(event),
            None => lookups.push(LoggedLookup::starting_with(event)),
        }
    }
    lookups
}

/// With PGLE, one set of options is followed by the hash lines of two keys, or of three.
fn mark_pgle(lookups: &mut [LoggedLookup]) {
    let is_preamble = |kind: Kind| kind < Kind::Digest;
    let is_sequel = |first: &LoggedLookup, next: &LoggedLookup| {
        let modules = first.module().zip(next.module());
        !next.messages.iter().any(|it| is_preamble(it.kind))
            && next.places.start < first.places.end + MAX_BETWEEN_KEYS
            && next.key_digest().is_some()
            && next.key_digest() != first.key_digest()
            && first.digest(entry::COMPUTATION) == next.digest(entry::COMPUTATION)
            && modules.is_none_or(|(a, b)| a == b)
    };
    for group in lookups.chunk_by_mut(is_sequel) {
        let preamble = group[0].messages.iter().filter(|it| is_preamble(it.kind));
        let preamble: Vec<_> = preamble.cloned().collect();
        let used = group.iter().filter(|lookup| lookup.stage() >= Kind::Hit);
        let has_keys = group.len() > 1 && !preamble.is_empty();
        let Some(used) = used.exactly_one().ok().filter(|_| has_keys) else {
            continue;
        };
        let name = used.messages.iter().find_map(|it| it.module.clone());
        for (index, lookup) in group.iter_mut().enumerate() {
            lookup.is_passed_over = lookup.stage() < Kind::Hit;
            if index > 0 {
                lookup.messages.splice(0..0, preamble.clone());
            }
            lookup.name_hint.clone_from(&name);
        }
    }
}
