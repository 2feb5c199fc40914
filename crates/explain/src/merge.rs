//! Folds the findings of many lookups into one for each cause.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use whymiss_model::{Finding, distinct, words};
use whymiss_report::LookupId;

const MAX_EVIDENCE: usize = 8;
/// Beyond this many findings with one id, the rest are counted in the last.
const MAX_OF_ONE_KIND: usize = 12;

/// The worst, costliest and widest come first.
pub fn merge<'a>(
    findings: impl IntoIterator<Item = Finding>,
    module_of: impl Fn(LookupId) -> Option<&'a str>,
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.into_iter().collect();
    label_by_module(&mut findings, &module_of);
    drop_superseded(&mut findings, &module_of);
    let mut merged = fold_alike(findings);
    for finding in &mut merged {
        finding.lookups.sort_unstable();
        finding.lookups.dedup();
    }
    merged.sort_by_key(|finding| {
        let is_routine = finding.cause.is_routine;
        let milliseconds = (finding.seconds.unwrap_or(0.0) * 1000.0) as u64;
        (
            finding.severity,
            is_routine,
            Reverse((milliseconds, finding.lookups.len())),
        )
    });
    let named = |finding| with_modules(finding, &module_of);
    fold_long_tails(merged).into_iter().map(named).collect()
}

/// Where modules with different changes will share a finding, each piece of evidence says whose it is.
fn label_by_module<'a>(findings: &mut [Finding], module_of: &impl Fn(LookupId) -> Option<&'a str>) {
    let mut first_summaries = HashMap::new();
    let mut mixed_ids = HashSet::new();
    for finding in findings.iter().filter(|it| it.cause.is_one_finding) {
        let first = first_summaries
            .entry(finding.cause.id)
            .or_insert(&finding.summary);
        if *first != &finding.summary {
            mixed_ids.insert(finding.cause.id);
        }
    }
    for finding in findings
        .iter_mut()
        .filter(|it| mixed_ids.contains(it.cause.id))
    {
        if let Some(module) = finding.lookups.first().and_then(|&id| module_of(id)) {
            finding.consequences.clear();
            finding.evidence.truncate(2);
            for shown in &mut finding.evidence {
                shown.label = format!("{module}: {}", shown.label);
            }
        }
    }
}

/// Each finding goes into the first of its kind.
fn fold_alike(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kinds = HashMap::new();
    let mut places = Vec::with_capacity(findings.len());
    for finding in &findings {
        let summary = (!finding.cause.is_one_finding).then_some(&finding.summary);
        let next = kinds.len();
        places.push(*kinds.entry((finding.cause.id, summary)).or_insert(next));
    }
    let (mut merged, mut varied) = (Vec::<Finding>::new(), HashSet::new());
    for (finding, place) in findings.into_iter().zip(places) {
        match merged.get_mut(place) {
            Some(known) => {
                varied.extend((known.summary != finding.summary).then_some(place));
                absorb(known, finding);
            }
            None => merged.push(finding),
        }
    }
    varied
        .into_iter()
        .for_each(|it| merged[it].summary += " Other modules have other changes of this kind.");
    merged
}

fn absorb(known: &mut Finding, other: Finding) {
    known.seconds = known
        .seconds
        .into_iter()
        .chain(other.seconds)
        .reduce(f64::max);
    known.lookups.extend(other.lookups);
    known.compiles.extend(other.compiles);
    add_new(&mut known.evidence, other.evidence);
    add_new(&mut known.consequences, other.consequences);
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, others: Vec<T>) {
    for other in others {
        if known.len() < MAX_EVIDENCE && !known.contains(&other) {
            known.push(other);
        }
    }
}

/// A finding gives way only to one about its own module, or about none.
fn drop_superseded<'a>(
    findings: &mut Vec<Finding>,
    module_of: &impl Fn(LookupId) -> Option<&'a str>,
) {
    let module = |it: &Finding| module_of(*it.lookups.first()?);
    let replaced = |it: &Finding| {
        Vec::from_iter(
            it.cause
                .supersedes
                .iter()
                .map(|other| (other.id, module(it))),
        )
    };
    let replaced: HashSet<_> = findings.iter().flat_map(replaced).collect();
    findings.retain(|it| {
        ![module(it), None]
            .iter()
            .any(|&of| replaced.contains(&(it.cause.id, of)))
    });
}

fn fold_long_tails(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    let mut tails: HashMap<&str, (usize, usize)> = HashMap::new();
    for finding in findings {
        let (seen, last) = tails.entry(finding.cause.id).or_default();
        *seen += 1;
        if *seen <= MAX_OF_ONE_KIND {
            *last = kept.len();
            kept.push(finding);
        } else {
            let tail = &mut kept[*last];
            tail.seconds = tail.seconds.map(|it| it + finding.seconds.unwrap_or(0.0));
            tail.lookups.extend(finding.lookups);
            tail.compiles.extend(finding.compiles);
        }
    }
    for (seen, last) in tails.into_values() {
        if seen > MAX_OF_ONE_KIND {
            let tail = &mut kept[last];
            let more = seen - MAX_OF_ONE_KIND;
            tail.summary = format!(
                "{} ({more} more of this kind are counted here.)",
                tail.summary
            );
            tail.lookups.sort_unstable();
            tail.lookups.dedup();
        }
    }
    kept
}

fn with_modules<'a>(finding: Finding, module_of: &impl Fn(LookupId) -> Option<&'a str>) -> Finding {
    let names = finding.lookups.iter().filter_map(|&id| module_of(id));
    let names: Vec<&str> = distinct(names).collect();
    let listed = words::list(&names, 5);
    let (label, value) = match finding.lookups.len() {
        _ if names.is_empty() => return finding,
        // A finding that times itself is about a function, and names it.
        _ if finding.seconds.is_some() => return finding,
        1 if finding.summary.contains(names[0]) => return finding,
        1 => ("module", listed),
        many => (
            "modules",
            format!("{listed} ({})", words::count(many, "lookup")),
        ),
    };
    finding.subject(label, value)
}
