use std::collections::HashMap;

use whymiss_model::prelude::*;

use crate::audit::{Keyed, diagnosed};
use crate::line_diff;

cause! {
    id: "key-collision",
    severity: Cause,
    title: "One key, different programs",
    explanation: "The key leaves out something in which two programs differ, so the second is \
        served what was compiled for the first. That may fail, or give a wrong result with no \
        error.",
    fix: "Make the programs differ in something that is hashed, and empty the cache.",
}

/// A report keeps only a few pieces of evidence for a cause, so no more diffs are made.
const MAX_DIFFS: usize = 10;

pub fn detect(lookups: &[Keyed]) -> Vec<Finding> {
    let (mut firsts, mut diffs) = (HashMap::new(), 0..MAX_DIFFS);
    let findings = lookups.iter().filter_map(|it| {
        let (later, content) = (it.inspected, it.inspected.program.content.as_ref()?);
        // What is not conclusive, such as an address, always differs between the ranks of a job.
        let rank = later.lookup.rank.filter(|_| !content.is_conclusive);
        let slot = firsts.entry((it.cache, it.key, content.notation, rank));
        let (first, digest) = *slot.or_insert((later, &content.digest));
        let finding = |summary| diagnosed(&CAUSE, summary, [first, later]).entry(content.entry);
        if *digest == content.digest {
            return None;
        } else if !content.is_conclusive {
            let finding = finding("Programs that may differ have one key.");
            return Some(finding.severity(Severity::Warning));
        }
        let summary = "Different programs have one key, so the later gets what the first compiled.";
        let diff = |_| first.detail.sections(content.entry, Some(&*later.detail));
        let sections = diffs.next().into_iter().flat_map(diff);
        Some(sections.fold(finding(summary), |all, it| {
            line_diff::with_changes(all, "program", &it.rows)
        }))
    });
    findings.collect()
}
