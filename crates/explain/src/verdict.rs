//! Whether two lookups have the same key, and in which entries they differ.

use whymiss_model::digests_agree;
use whymiss_report::{Entry, Lookup, Verdict};

pub fn differing_entries(a: &Lookup, b: &Lookup) -> Vec<String> {
    let has_tree = |lookup: &Lookup| lookup.entries.iter().any(|entry| entry.digest.is_some());
    if !has_tree(a) || !has_tree(b) {
        return Vec::new();
    }
    let differs = |name: &&String| {
        let sides = a.entry(name).zip(b.entry(name));
        sides.is_none_or(|(a, b)| differ(a, b))
    };
    a.entry_names_with(b).filter(differs).cloned().collect()
}

/// Where an entry has no digest, those of its children may tell.
fn differ(a: &Entry, b: &Entry) -> bool {
    match (&a.digest, &b.digest) {
        (Some(a), Some(b)) => !digests_agree(a, b),
        _ if a.children.is_empty() || b.children.is_empty() => false,
        _ => {
            let mut pairs = a.children.iter().zip(&*b.children);
            a.children.len() != b.children.len()
                || pairs.any(|(a, b)| a.name != b.name || differ(a, b))
        }
    }
}

/// Assumed keys that are equal prove nothing: what was assumed may be just what differs.
pub fn of_pair(a: &Lookup, b: &Lookup, differing: &[String]) -> Verdict {
    let keys = a.firm_key().zip(b.firm_key());
    match keys.or(last_digest(a).zip(last_digest(b))) {
        Some((a, b)) if digests_agree(a, b) => return Verdict::Same,
        Some(_) => return Verdict::Different,
        None => {}
    }
    let settles = |name: &String| match (a.entry(name), b.entry(name)) {
        (Some(a), Some(b)) => a.source.is_firm() == b.source.is_firm(),
        _ => a.release.is_some() && b.release.is_some(),
    };
    if differing.iter().any(settles) {
        Verdict::Different
    } else {
        Verdict::CannotTell
    }
}

/// The last cumulative digest. A log may give it and not the module's name, which completes a key.
pub fn last_digest(lookup: &Lookup) -> Option<&str> {
    let last = lookup.entries.last()?;
    let is_firm = last.cumulative_source.is_firm();
    last.cumulative.as_deref().filter(|_| is_firm)
}

pub fn overall(verdicts: Vec<Verdict>) -> Verdict {
    let worst_first = [Verdict::Different, Verdict::CannotTell];
    let found = worst_first.into_iter().find(|v| verdicts.contains(v));
    found.unwrap_or(Verdict::Same)
}
