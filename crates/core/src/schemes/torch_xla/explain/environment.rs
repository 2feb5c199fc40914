//! Why two runs part before the roots: the build, the variables, the topology or the kind of sync.

use std::collections::{BTreeMap, HashSet};

use whymiss_report::Finding;

use super::super::detail::GraphDetail;
use super::super::variables::{self, DEVICE_VARIABLES, FLAG_VARIABLES, Variables};
use super::super::{COLLECTION_COMMAND, entry};
use crate::explain::causes::{FindingExt, torch_xla as cause};
use crate::words;

const MOST_FLAGS_NAMED: usize = 5;

pub(super) fn explain(a: &GraphDetail, b: &GraphDetail) -> Vec<Finding> {
    // Another release has other defaults, variables and topology bytes: all follow from it.
    if let Some(finding) = release(a, b) {
        return vec![finding];
    }
    let mut findings = a
        .variables()
        .zip(b.variables())
        .map(|(a, b)| changed_variables(a, b))
        .unwrap_or_default();
    let is_same_topology = share_a_topology(a, b);
    if let Some(first) = findings.first_mut() {
        let verdict = match is_same_topology {
            Some(true) => {
                "the same in both runs (inferred), so the variables explain all of the \
                 environment's change"
            }
            Some(false) => "differs as well (inferred), so equal variables would not be enough",
            None => "could not be solved for, so it may differ as well",
        };
        *first = first.clone().value(entry::TOPOLOGY, verdict);
    }
    if is_same_topology == Some(false) {
        findings.push(topology(
            a,
            b,
            "The device topology differs: no one digest of it fits both runs (inferred).",
        ));
    }
    findings.extend(sync_kind(a, b));
    if findings.is_empty() && share_a_prefix(a, b) == Some(false) {
        let summary = if a.context().revisions.xla.is_some() && b.context().revisions.xla.is_some()
        {
            "The runs differ in their environment hash: in the variables or in the topology."
        } else {
            "The runs differ before the graph is hashed: in the release, the variables or the topology."
        };
        findings.push(
            cause::ENVIRONMENT_CHANGED
                .finding(summary)
                .command(COLLECTION_COMMAND)
                .entry(entry::ENVIRONMENT),
        );
    }
    findings
}

/// Where the topology cannot be solved for, the variables that choose the devices still tell.
pub(super) fn other_devices(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let finding = topology(
        a,
        b,
        "The runs ask for other devices, and the device topology is in the key.",
    );
    (!finding.evidence.is_empty() && share_a_topology(a, b).is_none()).then_some(finding)
}

pub(super) fn share_a_prefix(a: &GraphDetail, b: &GraphDetail) -> Option<bool> {
    let [old, new] = [a, b].map(|it| {
        let starts = it
            .solution
            .prefix
            .iter()
            .flat_map(|prefix| &prefix.candidates);
        starts.map(|start| start.prefix).collect()
    });
    overlap(&old, &new, has_firm_prefix(a) && has_firm_prefix(b))
}

fn share_a_topology(a: &GraphDetail, b: &GraphDetail) -> Option<bool> {
    let topologies = |it: &GraphDetail| {
        let (prefix, digest) = it
            .solution
            .prefix
            .as_ref()
            .zip(it.shared.variables_digest)?;
        Some(
            prefix
                .origins()
                .map(|origin| origin.topology(digest))
                .collect(),
        )
    };
    let is_firm =
        |it: &GraphDetail| has_firm_prefix(it) && it.shared.variables_entry.source.is_firm();
    overlap(&topologies(a)?, &topologies(b)?, is_firm(a) && is_firm(b))
}

fn has_firm_prefix(detail: &GraphDetail) -> bool {
    detail
        .solution
        .prefix
        .as_ref()
        .is_some_and(|it| it.source.is_firm())
}

/// Guesses that agree confirm one another, but guesses that disagree may just be wrong.
fn overlap(a: &HashSet<u128>, b: &HashSet<u128>, are_firm: bool) -> Option<bool> {
    let is_shared = !a.is_disjoint(b);
    (is_shared || (are_firm && !a.is_empty() && !b.is_empty())).then_some(is_shared)
}

fn release(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let (old, new) = (a.context(), b.context());
    let builds_differ = old
        .revision_digests()
        .zip(new.revision_digests())
        .map(|(old, new)| old != new);
    let versions = old.version.as_ref().zip(new.version.as_ref());
    if !builds_differ.or(versions.map(|(old, new)| old != new))? {
        return None;
    }
    let mut finding = cause::RELEASE_CHANGED
        .finding("The runs use different builds of torch-xla, whose revisions are in every key.");
    let [old, new] = [old, new].map(|it| {
        [
            it.version.as_ref().map(|version| version.as_str()),
            it.revisions.xla.as_deref(),
            it.revisions
                .torch
                .as_deref()
                .filter(|_| it.rules.hashes_torch_revision),
        ]
    });
    let labels = ["torch_xla", entry::XLA_REVISION, entry::TORCH_REVISION];
    for (label, (old, new)) in labels.into_iter().zip(old.into_iter().zip(new)) {
        if old != new {
            finding = finding.change(label, old, new);
        }
    }
    Some(finding.entry(entry::XLA_REVISION))
}

fn changed_variables(a: &Variables, b: &Variables) -> Vec<Finding> {
    let changed = a
        .hashed_names()
        .filter(|name| a.digest_of(name) != b.digest_of(name));
    let finding = |name| {
        if FLAG_VARIABLES.contains(&name) {
            changed_flags(a, b, name)
        } else {
            changed_variable(a, b, name)
        }
    };
    changed.map(finding).collect()
}

pub(super) fn changed_variable(a: &Variables, b: &Variables, name: &str) -> Finding {
    let summary = format!("{name} differs between the runs, and its text is in the key.");
    cause::VARIABLE_CHANGED
        .finding(summary)
        .change(name, a.value(name), b.value(name))
        .entry(name)
}

fn changed_flags(a: &Variables, b: &Variables, variable: &str) -> Finding {
    let mut by_name: BTreeMap<&str, [Vec<&str>; 2]> = BTreeMap::new();
    for (side, variables) in [a, b].into_iter().enumerate() {
        for token in variables.hashed_tokens(variable) {
            by_name.entry(variables::name_of(token)).or_default()[side].push(token);
        }
    }
    by_name.retain(|_, [old, new]| old != new);
    let names = words::list(by_name.keys(), 3);
    let mut finding =
        cause::FLAGS_CHANGED.finding(format!("{variable} differs between the runs in {names}."));
    if by_name.keys().all(|name| name.starts_with("--xla_dump")) {
        finding = finding.advice(
            "Only some dump flags are left out of the key, and this is not one of them. Drop it, \
             or give it to both runs.",
        );
    }
    for sides in by_name.values().take(MOST_FLAGS_NAMED) {
        let [old, new] = sides
            .each_ref()
            .map(|it| (!it.is_empty()).then(|| it.join(" ")));
        finding = finding.change(variable, old.as_deref(), new.as_deref());
    }
    finding.entry(variable)
}

fn topology(a: &GraphDetail, b: &GraphDetail, summary: &str) -> Finding {
    let mut finding = cause::TOPOLOGY_CHANGED
        .finding(summary)
        .entry(entry::TOPOLOGY);
    if let Some((a, b)) = a.variables().zip(b.variables()) {
        for name in DEVICE_VARIABLES
            .iter()
            .filter(|name| a.get(name) != b.get(name))
        {
            finding = finding.change(name, a.value(name), b.value(name));
        }
    }
    finding
}

pub(super) fn differing_force(a: &GraphDetail, b: &GraphDetail) -> Option<(bool, bool)> {
    a.force().zip(b.force()).filter(|(old, new)| old != new)
}

fn sync_kind(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let (old, new) = differing_force(a, b)?;
    let finding = cause::SYNC_KIND_CHANGED.finding(
        "One run syncs the graph as a step, and the \
         other through torch.compile, a warm-up or .item().",
    );
    Some(
        finding
            .change(entry::FORCE, Some(&old.to_string()), Some(&new.to_string()))
            .entry(entry::FORCE),
    )
}
