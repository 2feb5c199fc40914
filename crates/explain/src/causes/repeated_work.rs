use std::collections::{HashMap, HashSet};

use whymiss_model::prelude::*;
use whymiss_model::{Inspected, digests_agree};
use whymiss_report::{Entry, Lookup, LookupId};

use crate::audit::{Keyed, diagnosed};
use crate::verdict;

cause! {
    id: "repeated-work",
    severity: Warning,
    title: "One program, different keys",
    explanation: "The same program was compiled again, because another part of its key changed.",
    fix: "If the part that is named need not vary, keep it the same, and one compile will do.",
}

/// `explained` holds the lookups whose new key a pair already explains.
pub fn detect(lookups: &[Keyed], explained: &HashSet<LookupId>) -> Vec<Finding> {
    let (mut firsts, mut seen_keys) = (HashMap::new(), HashSet::new());
    let findings = lookups.iter().filter_map(|it| {
        let (lookup, program) = (&it.inspected.lookup, it.inspected.program.digest.as_ref()?);
        // Ranks may have keys of their own by design, so each is audited alone.
        let slot = firsts.entry((it.cache, lookup.rank.unwrap_or(0), program));
        let first = *slot.or_insert(it);
        let is_new = seen_keys.insert((it.cache, it.key)) && !digests_agree(first.key, it.key);
        let is_repeat = is_new && lookup.outcome != Outcome::Hit && !explained.contains(&lookup.id);
        is_repeat.then(|| finding(first.inspected, it.inspected))
    });
    findings.collect()
}

fn finding(first: &Inspected, later: &Inspected) -> Finding {
    const SUMMARY: &str = "One program was compiled under several keys";
    let finding = |summary: String| diagnosed(&CAUSE, &summary, [first, later]);
    let parts = parts_responsible(&first.lookup, &later.lookup);
    let Some((entry, ..)) = parts.first() else {
        let summary = format!("{SUMMARY}; the inputs do not show where they differ.");
        return finding(summary).command(later.framework.capture_command);
    };
    let names = words::list(parts.iter().map(|(name, ..)| name), 4);
    let finding = finding(format!("{SUMMARY}, which differ in {names}.")).entry(entry);
    let changed = parts.iter().filter(|(_, old, new)| old != new);
    changed.fold(finding, |all, (name, old, new)| all.field(name, [old, new]))
}

/// The innermost entries that differ, with their summaries.
fn parts_responsible<'a>(
    a: &'a Lookup,
    b: &'a Lookup,
) -> Vec<(String, Option<&'a str>, Option<&'a str>)> {
    let differing = verdict::differing_entries(a, b);
    let summary = |entry: Option<&'a Entry>| entry?.summary.as_deref();
    let mut parts = Vec::new();
    for name in a.entry_names_with(b) {
        let (old, new) = (a.entry(name), b.entry(name));
        let [before, after] = [old, new].map(|it| it.into_iter().flat_map(|it| &*it.children));
        let mut changed = before.zip(after).filter(|(old, new)| {
            let are_known = old.digest.is_some() && new.digest.is_some();
            old.name == new.name && are_known && old.digest != new.digest
        });
        if let Some((old, new)) = changed.next() {
            parts.push((old.name.clone(), summary(Some(old)), summary(Some(new))));
        } else if differing.contains(name) {
            parts.push((name.clone(), summary(old), summary(new)));
        }
    }
    parts
}
