//! Compares two runs, and each pair of their lookups.

use whymiss_model::{Extent, Finding, Inspected};
use whymiss_report::Verdict;

use crate::causes::{cannot_tell, log_cut_short, same_key, same_key_not_found, unpaired_lookup};
use crate::{pairing, verdict};

pub struct RunComparison {
    pub verdict: Verdict,
    pub pairs: Vec<Pair>,
    /// About the lookups that found no partner.
    pub findings: Vec<Finding>,
}

pub type Pair = whymiss_report::Pair<Finding>;

/// The lookups of one side of a comparison.
pub struct Compared<'a> {
    pub lookups: Vec<&'a Inspected>,
    /// False if it is known to have made lookups besides these.
    pub is_whole: bool,
    pub extent: Extent,
}

impl RunComparison {
    pub fn all_findings(&mut self) -> impl Iterator<Item = &mut Finding> {
        let of_pairs = self.pairs.iter_mut().flat_map(|it| &mut it.findings);
        of_pairs.chain(&mut self.findings)
    }
}

pub fn compare_runs(first: &Compared, second: &Compared) -> RunComparison {
    let (a, b) = (&first.lookups[..], &second.lookups[..]);
    if let Some(finding) = cannot_tell::of_empty_run(a, b) {
        return RunComparison {
            verdict: Verdict::CannotTell,
            pairs: Vec::new(),
            findings: vec![finding],
        };
    }
    let pairing = pairing::of_lookups([a, b]);
    let pairs: Vec<Pair> = pairing.pairs.iter().map(|[a, b]| compare(a, b)).collect();
    let mut verdicts: Vec<Verdict> = pairs.iter().map(|pair| pair.verdict).collect();
    let mut findings = Vec::new();
    if !first.is_whole || !second.is_whole {
        verdicts.push(Verdict::CannotTell);
    }
    for (alone, all, other, [which, which_other]) in [
        (&pairing.alone[1], b, first, ["second", "first"]),
        (&pairing.alone[0], a, second, ["first", "second"]),
    ] {
        if let Some(finding) = log_cut_short::detect(alone, all, which_other, &other.extent) {
            verdicts.push(Verdict::CannotTell);
            findings.push(finding);
        } else if let Some(finding) = unpaired_lookup::detect(alone, which) {
            let has_key = alone.iter().any(|it| it.lookup.key_source.is_firm());
            verdicts.push(match has_key && other.is_whole {
                true => Verdict::Different,
                false => Verdict::CannotTell,
            });
            findings.push(finding);
        }
    }
    RunComparison {
        verdict: verdict::overall(verdicts),
        pairs,
        findings,
    }
}

pub fn compare(a: &Inspected, b: &Inspected) -> Pair {
    let lookups = [&a.lookup, &b.lookup];
    let differing = verdict::differing_entries(&a.lookup, &b.lookup);
    let signatures = a.program.signature.zip(b.program.signature);
    let takes_other_types = signatures.is_some_and(|(a, b)| a != b);
    let verdict = match verdict::of_pair(&a.lookup, &b.lookup, &differing) {
        Verdict::CannotTell if takes_other_types => Verdict::Different,
        verdict => verdict,
    };
    let mut findings = a.detail.explain(&*b.detail, &differing);
    match verdict {
        // No run can hit what another put in a table of its own.
        Verdict::Same if b.program.table.is_some() => {}
        Verdict::Same => {
            let not_found = same_key_not_found::detect(lookups);
            findings.insert(0, not_found.unwrap_or_else(|| same_key::finding(&b.lookup)));
        }
        _ if findings.iter().any(Finding::is_cause) => {}
        _ => {
            let finding = cannot_tell::of_pair(lookups, verdict, &differing);
            findings.push(finding.command(b.framework.capture_command));
        }
    }
    findings.sort_by_key(|finding| finding.severity);
    let [a, b] = lookups.map(|it| it.id);
    let findings = findings.into_iter().map(|it| it.about([b])).collect();
    Pair {
        a,
        b,
        verdict,
        differing,
        findings,
    }
}
