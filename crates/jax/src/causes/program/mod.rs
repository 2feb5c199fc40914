//! Differences in the program.

pub mod arguments_changed;
pub mod callback_pointer_changed;
pub mod changes;
pub mod constant_changed;
pub mod donation_changed;
pub mod hashing_mode_changed;
pub mod kernel_changed;
pub mod kernel_moved;
pub mod locations_changed;
pub mod name_changed;
pub mod operations_changed;
pub mod operations_reordered;
pub mod partitioner_pointer_changed;
pub mod precision_changed;
pub mod private_functions_changed;
pub mod program_changed;
pub mod sharding_changed;
pub mod stale_metadata;
pub mod texts_alike;

use whymiss_jax_key::launch::origin_of;
use whymiss_jax_options::Origin;
use whymiss_jax_program::{ChangeKind, TextModule, diff_text};

use crate::causes::options::fields::is_device_assignment;
use crate::prelude::*;

chapter!("JAX: the program");

pub fn explain(case: &mut Case, has_no_findings: bool) -> Vec<Finding> {
    if let Some(finding) = arguments_changed::of_logs(case) {
        case.settle(entry::COMPUTATION);
        return vec![with_context(case, finding)];
    }
    if case.first_open(&[entry::COMPUTATION]).is_none() {
        let is_same_key = has_no_findings && case.open.is_empty();
        return if is_same_key { unhashed(case) } else { vec![] };
    }
    // A new release or partitioner lowers the same Python differently, but takes the same arguments.
    let options = case.changed_options(entry::OPTIONS);
    let has_new_partitioner = case.fields.is_some() && options.iter().any(|it| it.name == SHARDY);
    let is_lowered_anew = case.is_upgrade() || has_new_partitioner;
    let printed = program_diff::printed_instead(case.a, case.b);
    let diff = match &printed {
        Some([a, b]) => Some(diff_text(a, b)),
        None => program_diff::between(case.a, case.b),
    };
    let mut findings = match (hashing_mode_changed::detect(case), diff) {
        (Some(finding), _) => vec![finding],
        (None, Some(mut diff)) => {
            let is_news = |it: &Change| !is_lowered_anew || is_in_signature(it);
            diff.changes.retain(is_news);
            let reordered = operations_reordered::detect(case, &diff.changes);
            let findings = reordered.map_or_else(|| changes::findings(&diff), |it| vec![it]);
            let fit = |it| constant_changed::fit_advice(case.b, kernel_moved::fit_advice(case, it));
            findings.into_iter().map(fit).collect()
        }
        (None, None) => name_changed::of_modules(case).into_iter().collect(),
    };
    if findings.is_empty() {
        if has_new_partitioner {
            case.settle(entry::COMPUTATION);
        }
        if is_lowered_anew {
            return findings;
        }
        findings.push(match printed {
            Some(_) => program_changed::of_texts(case),
            None => program_changed::of_digests(),
        });
    }
    if printed.is_some() {
        let label = |it: Finding| it.fact("compared", "the modules as JAX printed them");
        findings = findings.into_iter().map(label).collect();
    }
    case.settle(entry::COMPUTATION);
    let first = with_context(case, findings.remove(0));
    let findings = [first].into_iter().chain(findings);
    findings.map(|it| it.entry(entry::COMPUTATION)).collect()
}

pub fn of_texts(a: &TextModule, b: &TextModule) -> Vec<Finding> {
    let findings = changes::findings(&diff_text(a, b));
    match findings.is_empty() {
        true => vec![texts_alike::finding()],
        false => findings,
    }
}

fn is_in_signature(change: &Change) -> bool {
    [ChangeKind::ArgumentShape, ChangeKind::ArgumentType].contains(&change.kind)
        || change.kind == ChangeKind::Name && change.function.is_none()
}

/// Adds the options of JAX that may lie behind the change, and the fields that follow from it.
fn with_context(case: &mut Case, mut finding: Finding) -> Finding {
    let options = case.changed_options(entry::COMPUTATION).into_iter();
    for ValueChange { name, values } in options.take(changes::MAX_SHOWN) {
        finding = finding.setting(&format!("{name}, which can change the program"), values);
    }
    let parts = &case.b.parts;
    let follows = |it: &FieldChange| origin_of(&it.name, parts) == Some(Origin::Module);
    let mut fields = case.take_fields(follows);
    let is_count = |it: &FieldChange| matches!(&*it.name, "num_partitions" | "num_replicas");
    if fields.iter().any(is_count) {
        fields.extend(case.take_fields(is_device_assignment));
    }
    with_consequences(finding, &fields)
}

/// What differs between two programs that have one digest.
fn unhashed(case: &mut Case) -> Vec<Finding> {
    let diff = program_diff::between(case.a, case.b).filter(|_| case.both_have(entry::COMPUTATION));
    let mut findings = Vec::new();
    for change in diff.into_iter().flat_map(|diff| diff.changes) {
        if let Some(finding) = stale_metadata::detect(&change) {
            findings.push(finding);
        } else if change.kind != ChangeKind::PartitionerPointer && change.a != change.b {
            case.ignore(program_diff::label(&change), [change.a, change.b]);
        }
    }
    findings
}
