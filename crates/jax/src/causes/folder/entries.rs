//! Why two entries have different keys, as far as the entries themselves tell.

use whymiss_jax_program::{Diff, diff_gpu_kernels};
use whymiss_xla_proto::{HloChange, HloChangeKind, HloModule};

use super::{entries_alike, entry_partly_read, entry_program_differs};
use crate::causes::machine::cpu_changed;
use crate::causes::options;
use crate::causes::packages::{compression_changed, release_changed};
use crate::causes::program::{arguments_changed, changes};
use crate::prelude::*;

const MAX_SHOWN: usize = 5;
const MAX_KERNELS_COMPARED: usize = 20;

pub fn explain([a, b]: [&EntryFile; 2]) -> Vec<Finding> {
    let Some((first, second)) = a.contents().zip(b.contents()) else {
        return Vec::new();
    };
    let mut findings = Vec::from_iter(release_changed::of_entries([a, b]));
    findings.extend(compression_changed::of_entries([a, b]));
    findings.extend(cpu_changed::of_entries([first, second]));
    let is_parameter = |it: &HloChange| it.kind == HloChangeKind::Parameter;
    let (parameters, mut changes): (Vec<_>, _) =
        a.program_changes(b).into_iter().partition(is_parameter);
    if let Some(finding) = parameters.first().map(arguments_changed::of_entries) {
        findings.push(with_changes(finding, &parameters));
    } else if let Some((a, b)) = a.program().zip(b.program()) {
        findings.extend(kernels(a, b, &mut changes));
    }
    let mut fields = a.option_changes(b);
    let clears = |file: &EntryFile, name: &str| file.options().is_some_and(|it| it.clears(name));
    fields.retain(|field| !(clears(a, &field.name) && clears(b, &field.name)));
    findings.extend(options::of_any_release(fields, has_cause(&findings)));
    if !changes.is_empty() {
        let finding = entry_program_differs::finding(&changes, has_cause(&findings));
        findings.push(with_changes(finding, &changes));
    }
    if let Some(gap) = first.gap.as_ref().or(second.gap.as_ref()) {
        findings.push(entry_partly_read::finding(gap));
    } else if findings.is_empty() {
        findings.push(entries_alike::finding());
    }
    findings
}

fn has_cause(findings: &[Finding]) -> bool {
    findings.iter().any(|it| it.severity == Severity::Cause)
}

/// An entry keeps Pallas kernels as they were hashed.
/// Takes the changes that the findings account for out of `changes`.
fn kernels(a: &HloModule, b: &HloModule, changes: &mut Vec<HloChange>) -> Vec<Finding> {
    let (a, b) = (a.custom_calls(), b.custom_calls());
    if !a.iter().map(|call| call.0).eq(b.iter().map(|call| call.0)) {
        return Vec::new();
    }
    // Every layer may call one kernel, which is stored once.
    let pairs = a.into_iter().zip(b).filter(|(a, b)| a.1 != b.1);
    let pairs = pairs.unique_by(|(a, b)| (a.1.as_ptr(), b.1.as_ptr()));
    let mut diff = Diff::default();
    for ((target, a), (_, b)) in pairs.take(MAX_KERNELS_COMPARED) {
        let [target, a, b] = [target, a, b].map(String::from_utf8_lossy);
        diff.changes.extend(diff_gpu_kernels(&target, &a, &b));
    }
    if !diff.changes.is_empty() {
        let holds_kernel =
            |name: &str| name.contains("backend_config") || name.contains("payloads");
        changes.retain(|change| !holds_kernel(&change.subject));
    }
    diff.changes.sort_by_key(|change| change.kind);
    changes::findings(&diff)
}

fn with_changes(finding: Finding, changes: &[HloChange]) -> Finding {
    let shown = changes.iter().take(MAX_SHOWN);
    shown.fold(finding.entry(entry::COMPUTATION), |finding, change| {
        let finding = finding.program(&change.subject, [&change.a, &change.b]);
        finding.at(change.source.as_deref())
    })
}
