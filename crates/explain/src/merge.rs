//! Folds the findings of many lookups into one for each cause.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use whymiss_model::{Finding, grouped, words};
use whymiss_report::LookupId;

const MAX_EVIDENCE: usize = 8;
/// Beyond this many findings with one id, the rest are counted in the last.
const MAX_OF_ONE_KIND: usize = 12;

type ModuleOf<'a> = &'a dyn Fn(LookupId) -> Option<&'a str>;

/// The worst, costliest and widest come first.
pub fn merge(mut findings: Vec<Finding>, module_of: ModuleOf) -> Vec<Finding> {
    label_by_module(&mut findings, module_of);
    drop_superseded(&mut findings, module_of);
    let kind = |it: &Finding| {
        (
            it.cause.id,
            (!it.cause.is_one_finding).then(|| it.summary.clone()),
        )
    };
    let mut merged = Vec::from_iter(grouped(findings, kind).into_iter().filter_map(fold_alike));
    merged.sort_by_key(|it| {
        let milliseconds = (it.seconds.unwrap_or(0.0) * 1000.0) as u64;
        let size = Reverse((milliseconds, it.lookups.len()));
        (it.severity, it.cause.is_routine, size)
    });
    let named = |finding| with_modules(finding, module_of);
    fold_long_tails(merged).into_iter().map(named).collect()
}

/// Where modules with different changes will share a finding, each piece of evidence says whose it is.
fn label_by_module(findings: &mut [Finding], module_of: ModuleOf) {
    let shared = findings.iter_mut().filter(|it| it.cause.is_one_finding);
    let mut kinds = grouped(shared, |it| it.cause.id);
    kinds.retain(|alike| !alike.iter().map(|it| &it.summary).all_equal());
    for finding in kinds.into_iter().flatten() {
        if let Some(module) = finding.lookups.first().and_then(|&id| module_of(id)) {
            finding.consequences.clear();
            finding.evidence.truncate(2);
            for shown in &mut finding.evidence {
                shown.label = format!("{module}: {}", shown.label);
            }
        }
    }
}

/// A finding gives way only to one about its own module, or about none.
fn drop_superseded(findings: &mut Vec<Finding>, module_of: ModuleOf) {
    let module = |it: &Finding| module_of(*it.lookups.first()?);
    let mut replaced = HashSet::new();
    for it in findings.iter() {
        replaced.extend(it.cause.supersedes.iter().map(|old| (old.id, module(it))));
    }
    let is_replaced = |it: &Finding, of| replaced.contains(&(it.cause.id, of));
    findings.retain(|it| !is_replaced(it, module(it)) && !is_replaced(it, None));
}

fn fold_alike(alike: Vec<Finding>) -> Option<Finding> {
    let is_varied = !alike.iter().map(|it| &it.summary).all_equal();
    let mut alike = alike.into_iter();
    let mut known = alike.next()?;
    for other in alike {
        known.seconds = itertools::chain(known.seconds, other.seconds).reduce(f64::max);
        known.lookups.extend(other.lookups);
        known.compiles.extend(other.compiles);
        add_new(&mut known.evidence, other.evidence);
        add_new(&mut known.consequences, other.consequences);
    }
    if is_varied {
        known.summary += " Other modules have other changes of this kind.";
    }
    known.lookups = known.lookups.into_iter().sorted().dedup().collect();
    Some(known)
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, others: Vec<T>) {
    for other in others {
        if known.len() < MAX_EVIDENCE && !known.contains(&other) {
            known.push(other);
        }
    }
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
    for (seen, last) in tails.into_values().filter(|it| it.0 > MAX_OF_ONE_KIND) {
        let (tail, more) = (&mut kept[last], seen - MAX_OF_ONE_KIND);
        tail.summary += &format!(" ({more} more of this kind are counted here.)");
        tail.lookups = tail.lookups.drain(..).sorted().dedup().collect();
    }
    kept
}

fn with_modules(finding: Finding, module_of: ModuleOf) -> Finding {
    let names = finding.lookups.iter().filter_map(|&id| module_of(id));
    let names = names.unique().collect_vec();
    let listed = words::list(&names, 5);
    let count = words::count(finding.lookups.len(), "lookup");
    match finding.lookups.len() {
        // A finding that times itself is about a function, and names it.
        _ if names.is_empty() || finding.seconds.is_some() => finding,
        1 if finding.summary.contains(names[0]) => finding,
        1 => finding.subject("module", listed),
        _ => finding.subject("modules", format!("{listed} ({count})")),
    }
}
