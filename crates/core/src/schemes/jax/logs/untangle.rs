//! Sorts the events of one stream into lookups. Threads and unlabelled ranks mix theirs.

use super::super::entry;
use super::draft::Draft;
use super::message::Kind;
use super::mixed;
use super::reader::Event;

/// PGLE computes up to three keys before it says which one it uses.
const PGLE_KEYS: usize = 3;
/// Other ranks may log this many events between two of those keys.
const MOST_BETWEEN_KEYS: usize = 64;

/// Events are taken to be mixed only if that leaves fewer loose ends than reading them in turn.
pub(super) fn lookups(events: &[Event]) -> Vec<Draft> {
    let events = || {
        events
            .iter()
            .filter(|event| event.message.kind <= Kind::Finished)
    };
    let mut drafts = in_turn(events());
    // No reading has fewer lookups than there are lines that end one.
    if !drafts.iter().all(|draft| draft.says(Kind::Finished)) {
        let mixed = mixed::lookups(events());
        if mixed.len() < drafts.len() {
            drafts = mixed;
        }
    }
    mark_pgle(&mut drafts);
    // A function may be lowered and never compiled.
    drafts.retain(|draft| draft.stage() > Kind::Compiling);
    drafts
}

fn in_turn<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<Draft> {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut current = 0;
    for event in events {
        let has_its_key = |&index: &usize| {
            let draft = &drafts[index];
            event.message.key.is_some() && draft.key_digest().is_some() && draft.accepts(event)
        };
        let is_next = drafts
            .get(current)
            .is_some_and(|draft| draft.accepts(event));
        let mut recent = (0..drafts.len()).rev().take(PGLE_KEYS);
        let earlier =
            || recent.find(|index| drafts[*index].stage() < Kind::Hit && has_its_key(index));
        match is_next.then_some(current).or_else(earlier) {
            Some(index) => {
                drafts[index].add(event);
                current = index;
            }
            None => {
                current = drafts.len();
                drafts.push(Draft::starting_with(event));
            }
        }
    }
    drafts
}

/// With PGLE, one set of options is followed by the hash lines of two keys, or of three.
fn mark_pgle(drafts: &mut [Draft]) {
    let is_preamble = |kind: Kind| kind < Kind::Digest;
    let is_sequel = |first: &Draft, next: &Draft| {
        let is_alike = |name| first.digest(name) == next.digest(name);
        !next
            .messages
            .iter()
            .any(|message| is_preamble(message.kind))
            && next.places.start < first.places.end + MOST_BETWEEN_KEYS
            && next.key_digest().is_some()
            && next.key_digest() != first.key_digest()
            && is_alike(entry::COMPUTATION)
            && first
                .module()
                .zip(next.module())
                .is_none_or(|(a, b)| a == b)
    };
    for group in drafts.chunk_by_mut(is_sequel) {
        let mut used = group.iter().filter(|draft| draft.stage() >= Kind::Hit);
        let (Some(used), None) = (used.next(), used.next()) else {
            continue;
        };
        let name = used
            .messages
            .iter()
            .find_map(|message| message.module.clone());
        let preamble = group[0].messages.iter().filter(|it| is_preamble(it.kind));
        let preamble: Vec<_> = preamble.cloned().collect();
        if group.len() == 1 || preamble.is_empty() {
            continue;
        }
        for (index, draft) in group.iter_mut().enumerate() {
            draft.is_passed_over = draft.stage() < Kind::Hit;
            if index > 0 {
                draft.messages.splice(0..0, preamble.clone());
            }
            draft.name_hint.clone_from(&name);
        }
    }
}
