//! One pass over every lookup: one key for two programs, and one program under two keys.

use std::collections::{HashMap, HashSet};

use whymiss_report::{Entry, Finding, Lookup, LookupId, Outcome, Pair, Severity, Verdict};

use super::causes::{Cause, FindingExt, audit as cause};
use super::{compare, line_diff};
use crate::model::{Content, Inspected};
use crate::words;

/// A report keeps only a few pieces of evidence for a cause, so no more diffs are made.
const MOST_DIFFS: usize = 10;

/// Lookups can serve one another only within one cache: a framework's, or a table of one run.
type Cache<'a> = (&'a str, Option<(usize, (usize, u64))>);

/// A key in a cache, with the notation and the rank within which its programs can be compared.
type Slot<'a> = (Cache<'a>, &'a str, &'static str, Option<u32>);

#[derive(Default)]
struct Audit<'a> {
    by_key: HashMap<Slot<'a>, (&'a Inspected, String)>,
    /// Ranks may have keys of their own by design, so each is audited alone.
    by_program: HashMap<(Cache<'a>, u32, String), &'a Inspected>,
    seen_keys: HashSet<(Cache<'a>, &'a str)>,
    /// The lookups whose new key a pair already explains.
    explained: HashSet<LookupId>,
    diffs: usize,
    findings: Vec<Finding>,
}

pub(crate) fn audit<'a>(
    runs: impl Iterator<Item = &'a [Inspected]>,
    pairs: &[Pair],
) -> Vec<Finding> {
    let different = pairs.iter().filter(|pair| pair.verdict != Verdict::Same);
    let mut audit = Audit {
        explained: different.map(|pair| pair.b).collect(),
        ..Audit::default()
    };
    for (run, lookups) in runs.enumerate() {
        for inspected in lookups {
            let lookup = &inspected.lookup;
            let Some(key) = lookup.firm_key() else {
                continue;
            };
            let work = inspected.detail.work();
            let cache = (
                lookup.framework.as_str(),
                work.table.map(|table| (run, table)),
            );
            if let Some(content) = work.content {
                audit.check_key(cache, key, inspected, content);
            }
            audit.check_program(cache, key, inspected);
        }
    }
    audit.findings
}

impl<'a> Audit<'a> {
    fn check_key(
        &mut self,
        cache: Cache<'a>,
        key: &'a str,
        later: &'a Inspected,
        content: Content,
    ) {
        // What is not conclusive, such as an address, always differs between the ranks of a job.
        let rank = later.lookup.rank.filter(|_| !content.is_conclusive);
        let slot = self.by_key.entry((cache, key, content.notation, rank));
        let (first, digest) = slot.or_insert_with(|| (later, content.digest.clone()));
        if *digest == content.digest {
            return;
        }
        if !content.is_conclusive {
            let summary = "Programs that may differ have one key.";
            let finding = about(&cause::KEY_COLLISION, summary, first, later).entry(content.entry);
            self.findings.push(Finding {
                severity: Severity::Warning,
                ..finding
            });
            return;
        }
        let summary = "Different programs have one key, so the later gets what the first compiled.";
        let mut finding = about(&cause::KEY_COLLISION, summary, first, later).entry(content.entry);
        if self.diffs < MOST_DIFFS {
            self.diffs += 1;
            for section in first.detail.sections_against(later, content.entry) {
                finding = line_diff::with_changes(finding, "program", &section.rows);
            }
        }
        self.findings.push(finding);
    }

    fn check_program(&mut self, cache: Cache<'a>, key: &'a str, later: &'a Inspected) {
        let Some(program) = later.detail.program() else {
            return;
        };
        let lookup = &later.lookup;
        let slot = self
            .by_program
            .entry((cache, lookup.rank.unwrap_or(0), program));
        let first = *slot.or_insert(later);
        let first_key = first.lookup.key.as_deref().unwrap_or_default();
        let is_new = self.seen_keys.insert((cache, key)) && !compare::digests_agree(first_key, key);
        if is_new && lookup.outcome != Outcome::Hit && !self.explained.contains(&lookup.id) {
            self.findings.push(repeated_work(first, later));
        }
    }
}

fn repeated_work(first: &Inspected, later: &Inspected) -> Finding {
    let (a, b) = (&first.lookup, &later.lookup);
    let parts = parts_responsible(a, b);
    let summary = if parts.is_empty() {
        "One program was compiled under several keys; the inputs do not show where they differ."
            .into()
    } else {
        let names = words::list(parts.iter().map(|(name, ..)| name), 4);
        format!("One program was compiled under several keys, which differ in {names}.")
    };
    let mut finding = about(&cause::REPEATED_WORK, &summary, first, later);
    match parts.first() {
        Some((name, ..)) => finding = finding.entry(name),
        None => finding = finding.command(later.detail.collection_command()),
    }
    for (name, old, new) in parts.into_iter().filter(|(_, old, new)| old != new) {
        finding = finding.change(&name, old, new);
    }
    finding
}

/// The innermost entries that differ, with their summaries.
fn parts_responsible<'a>(
    a: &'a Lookup,
    b: &'a Lookup,
) -> Vec<(String, Option<&'a str>, Option<&'a str>)> {
    let differing = compare::differing_entries(a, b);
    let summary = |entry: Option<&'a Entry>| entry?.summary.as_deref();
    let mut parts = Vec::new();
    let only_b = b.entries.iter().filter(|it| a.entry(&it.name).is_none());
    for Entry { name, .. } in a.entries.iter().chain(only_b) {
        let (old, new) = (a.entry(name), b.entry(name));
        let children = old
            .zip(new)
            .map(|(old, new)| old.children.iter().zip(&new.children));
        let mut changed = children.into_iter().flatten().filter(|(old, new)| {
            old.name == new.name
                && old.digest.is_some()
                && new.digest.is_some()
                && old.digest != new.digest
        });
        if let Some((old, new)) = changed.next() {
            parts.push((old.name.clone(), summary(Some(old)), summary(Some(new))));
        } else if differing.contains(name) {
            parts.push((name.clone(), summary(old), summary(new)));
        }
    }
    parts
}

fn about(cause: &Cause, summary: &str, first: &Inspected, later: &Inspected) -> Finding {
    let mut finding = match first.detail.diagnose(later) {
        Some(it) => cause
            .finding(format!("{summary} {}", it.reason))
            .advice(it.advice),
        None => cause.finding(summary),
    };
    finding.lookups = vec![first.lookup.id, later.lookup.id];
    finding
}
