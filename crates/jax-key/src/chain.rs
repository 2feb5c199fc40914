//! Hashes the ingredients in order, and holds each digest against what JAX itself recorded.

use std::rc::Rc;

use sha2::{Digest, Sha256};
use whymiss_model::digests_agree;
use whymiss_report::{Source, Verification};

use crate::entry::KeyEntry;
use crate::files::record::Recorded;

pub struct Chain {
    pub entries: Vec<KeyEntry>,
    pub key: Option<Rc<str>>,
    pub key_source: Source,
    pub disagreements: Vec<Disagreement>,
    pub verification: Option<Verification>,
}

/// An entry's name, with the digest that the files give and the other one that JAX recorded.
type Disagreement = (Rc<str>, [Rc<str>; 2]);

/// With the rules of an older release, it is no surprise if JAX hashed other bytes.
pub fn hash(
    ingredients: &[KeyEntry],
    module: Option<&str>,
    record: &Recorded,
    rules_are_outdated: bool,
) -> Chain {
    let (mut entries, mut disagreements) = (ingredients.to_vec(), Vec::new());
    let mut running = Some((Sha256::new(), Source::Recomputed));
    for entry in &mut entries {
        let recorded = record.entry(&entry.name);
        disagreements.extend(recorded.and_then(|it| check(entry, it, rules_are_outdated)));
        running = running
            .zip(entry.content.as_ref())
            .map(|((state, source), content)| (content.fed_to(state), source.max(entry.source)));
        let own = running.clone();
        let own = own.map(|(state, source)| (hex::encode(state.finalize()).into(), source));
        let logged = recorded.and_then(|recorded| recorded.cumulative.clone());
        (entry.cumulative, entry.cumulative_source) = reconciled(own, logged);
    }
    let mut own = entries.last().and_then(|last| {
        let key = format!("{}-{}", module?, last.cumulative.as_ref()?);
        Some((Rc::from(key), last.cumulative_source))
    });
    let recorded = record.key.as_deref().map(Rc::from);
    if let Some(((key, source), recorded)) = own.as_mut().zip(recorded.clone()) {
        let agrees = digests_agree(key, &recorded);
        if agrees && *source == Source::Assumed {
            // A key that JAX also gave proves every byte that went into it.
            *source = Source::Inferred;
            for entry in &mut entries {
                confirm(entry);
                entry.cumulative_source = entry.cumulative_source.min(Source::Inferred);
            }
        } else if !agrees && *source == Source::Recomputed && !rules_are_outdated {
            disagreements.push(("key".into(), [key.clone(), recorded]));
        }
    }
    let (key, key_source) = reconciled(own, recorded);
    Chain {
        verification: verification(&entries, &disagreements, record),
        entries,
        key,
        key_source,
        disagreements,
    }
}

/// Where the two differ, JAX's digest is used.
fn check(entry: &mut KeyEntry, recorded: &KeyEntry, is_outdated: bool) -> Option<Disagreement> {
    let digest = recorded.digest.clone()?;
    let mut disagreement = None;
    match entry.digest.clone() {
        Some(own) if digests_agree(&own, &digest) => {
            confirm(entry);
            return None;
        }
        _ if is_outdated => {
            let note = "This is JAX's digest. Its release is newer than whymiss's tables.";
            entry.note = Some(note.into());
        }
        Some(own) if entry.source == Source::Recomputed => {
            entry.note = Some(format!("This is JAX's digest. The files give {own}.").into());
            disagreement = Some((entry.name.clone(), [own, digest.clone()]));
        }
        Some(_) => {
            entry.note = Some("This is JAX's digest. The defaults do not give it.".into());
            entry.summary = None;
        }
        None => {}
    }
    entry.content = recorded.content.clone().filter(|it| it.digest() == digest);
    entry.digest = Some(digest);
    entry.source = match entry.content {
        Some(_) => Source::Captured,
        None => Source::Logged,
    };
    disagreement
}

fn verification(
    entries: &[KeyEntry],
    disagreements: &[Disagreement],
    record: &Recorded,
) -> Option<Verification> {
    let is_recomputed = |entry: &KeyEntry| entry.source == Source::Recomputed;
    let is_recorded = |entry: &KeyEntry| record.entry(&entry.name).is_some();
    let is_checked = record.key.is_some() || entries.iter().all(is_recorded);
    if !disagreements.is_empty() {
        Some(Verification::Disagrees)
    } else if is_checked && entries.iter().all(is_recomputed) {
        Some(Verification::Verified)
    } else {
        (record.has_digests() && entries.iter().any(is_recomputed)).then_some(Verification::Partial)
    }
}

fn confirm(entry: &mut KeyEntry) {
    if entry.source == Source::Assumed {
        entry.source = Source::Inferred;
        entry.note = Some("Built from defaults, and confirmed by what JAX recorded.".into());
    }
}

/// The recorded value, unless our own agrees with it. With the more certain of the two sources.
fn reconciled(
    own: Option<(Rc<str>, Source)>,
    recorded: Option<Rc<str>>,
) -> (Option<Rc<str>>, Source) {
    match (own, recorded) {
        (Some((own, source)), Some(recorded)) if digests_agree(&own, &recorded) => {
            (Some(own), source.min(Source::Logged))
        }
        (_, Some(recorded)) => (Some(recorded), Source::Logged),
        (Some((own, source)), None) => (Some(own), source),
        (None, None) => (None, Source::Unknown),
    }
}
