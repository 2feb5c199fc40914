use std::collections::HashMap;

use whymiss_model::digests_agree;
use whymiss_model::prelude::*;
use whymiss_report::Lookup;

use crate::ranks::compiles::{identity, ranks_of};
use crate::verdict::differing_entries;

cause! {
    id: "rank-keys-differ",
    severity: Cause,
    title: "Ranks have different keys",
    explanation: "Ranks that compile one module under different keys cannot share an entry. In JAX \
        only process 0 writes, so the others then compile in every run. In PyTorch/XLA each \
        process needs a cache path of its own, and is told so.",
    fix: "Give every host the same packages, flags and cache path. On CPU, and for a TPU program \
        that runs on a host's own devices, a rank has keys of its own, and no setting changes \
        that.",
}

/// Explaining a pair may mean comparing two programs, so only the first few differences get that.
const MAX_EXPLAINED: usize = 8;
/// With more keys for a compile than this, the ranks that differ are named together.
const MAX_KEYS_NAMED: usize = 4;

/// `keys` holds the lookups of one compile by key, commonest first. `explained` remembers what
/// `explain` found for each summary.
pub fn detect(
    keys: &[Vec<&Lookup>],
    explained: &mut HashMap<String, Vec<Finding>>,
    explain: impl Fn(&Lookup, &Lookup) -> Vec<Finding>,
) -> Vec<Finding> {
    let Some((usual, others)) = keys.split_first() else {
        return Vec::new();
    };
    let key_of = |same: &[&Lookup]| identity(same[0]).unwrap_or_default().to_owned();
    let is_odd = |odd: &&Vec<_>| !digests_agree(&key_of(usual), &key_of(odd));
    let mut odd_groups: Vec<_> = others.iter().filter(is_odd).cloned().collect();
    if odd_groups.len() >= MAX_KEYS_NAMED {
        odd_groups = vec![odd_groups.concat()];
    }
    let finding = |odd: Vec<&Lookup>| {
        let differing = differing_entries(usual[0], odd[0]);
        let place = match differing.as_slice() {
            [] => "; the inputs do not show in which entry".to_owned(),
            names => format!(", in {}", words::list(names, 4)),
        };
        let (these, those) = (ranks_of(&odd), ranks_of(usual));
        let summary = format!("The key of {these} differs from that of {those}{place}.");
        let mut finding = CAUSE.finding(&summary).about(odd.iter().map(|it| it.id));
        finding.entry = differing.into_iter().next();
        if explained.len() < MAX_EXPLAINED && !explained.contains_key(&summary) {
            explained.insert(summary.clone(), explain(usual[0], odd[0]));
        }
        let causes = explained.get(&summary).into_iter().flatten();
        causes
            .filter(|it| it.severity != Severity::Note)
            .fold(finding, |all, it| with_cause(all, it, [&those, &these]))
    };
    odd_groups.into_iter().map(finding).collect()
}

fn with_cause(finding: Finding, cause: &Finding, ranks: [&str; 2]) -> Finding {
    let cause = cause.clone().between(ranks);
    let mut finding = finding.fact("why", &cause.summary);
    finding.sides.clone_from(&cause.sides);
    let evidence = cause.evidence.iter().take(3);
    finding.evidence.extend(evidence.cloned());
    finding.command = finding.command.or_else(|| cause.command.clone());
    finding
}
