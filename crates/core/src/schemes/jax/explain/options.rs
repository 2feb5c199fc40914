//! Differences in the compile options, traced to what set each field.

use whymiss_report::Finding;
use whymiss_xla_proto::{self as proto, FieldChange};

use super::super::detail::JaxLookup;
use super::super::entry;
use super::super::options::{self, CACHE_PATHS};
use super::super::parts::value;
use super::{CAPTURE_COMMAND, Case, with_fields};
use crate::explain::causes::{Cause, FindingExt, jax_options as cause};
use crate::words;

const MOST_SHOWN: usize = 5;

/// The fields whose hashed values differ; `None` if they differ and one side's are not known.
pub(super) fn hashed_changes(
    a: &JaxLookup,
    b: &JaxLookup,
    differing: &[String],
) -> Option<Vec<FieldChange>> {
    if !differing.iter().any(|name| name == entry::OPTIONS) {
        return Some(Vec::new());
    }
    let (hashed_a, hashed_b) = (options::as_hashed(a)?, options::as_hashed(b)?);
    Some(proto::diff(
        &hashed_a,
        &a.parts.schema,
        &hashed_b,
        &b.parts.schema,
    ))
}

pub(super) fn explain(case: &mut Case) {
    if !case.is_open(entry::OPTIONS) {
        return note_ignored(case);
    }
    let is_upgrade = case.is_upgrade();
    let Some(fields) = &case.fields else {
        if !is_upgrade && case.settle(entry::OPTIONS) {
            case.findings.push(unseen(case));
        }
        return;
    };
    let had_fields = !fields.is_empty();
    set_by_jax_options(case);
    if !is_upgrade {
        likely_set_by_jax_options(case);
    }
    // Across an upgrade, only what a user sets can be told from what the release changed.
    let fields = case.take_fields(|field| !is_upgrade || is_users_own(field));
    case.findings.extend(field_findings(fields));
    if case.fields.as_ref().is_some_and(Vec::is_empty) && (had_fields || !is_upgrade) {
        case.settle(entry::OPTIONS);
    }
}

/// Findings for fields that no flag or JAX option is known to have set.
pub(crate) fn field_findings(mut fields: Vec<FieldChange>) -> Vec<Finding> {
    type Kind = (fn(&FieldChange) -> bool, &'static Cause, fn(&str) -> String);
    let kinds: [Kind; 6] = [
        (is_cache_path, &cause::CACHE_PATH_CHANGED, |_| {
            "The cache directory's path is part of the key, and it differs.".into()
        }),
        (is_override, &cause::COMPILER_OPTION_CHANGED, |names| {
            format!("The compiler_options of this compile differ in {names}.")
        }),
        (
            |it| it.name == "device_assignment",
            &cause::DEVICE_ASSIGNMENT_CHANGED,
            |_| "The program runs on other devices, and their ids are hashed.".into(),
        ),
        (
            |it| it.name == "fdo_profile",
            &cause::PROFILE_CHANGED,
            |_| "The compile was guided by another execution profile, or by none.".into(),
        ),
        (
            |it| it.name == "profile_version",
            &cause::JAX_OPTION_CHANGED,
            |_| "The profile version differs; jax_xla_profile_version sets it.".into(),
        ),
        (
            |_| true,
            &cause::OPTION_FIELD_CHANGED,
            |names| format!("The compile options differ in {names}."),
        ),
    ];
    let finding = |(belongs, cause, summary): Kind| {
        let own: Vec<FieldChange> = fields.extract_if(.., |field| belongs(field)).collect();
        let names = words::list(own.iter().map(|field| &field.name), 3);
        let finding = cause.finding(summary(&names)).entry(entry::OPTIONS);
        (!own.is_empty()).then(|| with_values(finding, &own))
    };
    kinds.into_iter().filter_map(finding).collect()
}

fn is_cache_path(field: &FieldChange) -> bool {
    let is_set = |value: &Option<String>| value.as_ref().is_some_and(|it| it.contains('/'));
    CACHE_PATHS.contains(&field.name.as_str()) && is_set(&field.a) && is_set(&field.b)
}

fn is_override(field: &FieldChange) -> bool {
    options::is_override(&field.path)
}

fn is_users_own(field: &FieldChange) -> bool {
    is_override(field) || is_cache_path(field) || field.name == "device_assignment"
}

fn set_by_jax_options(case: &mut Case) {
    for (name, a, b) in case.changed_options(entry::OPTIONS) {
        let set = options::fields_set_by_option(name, &case.b.parts);
        let fields = case.take_fields(|it| set.contains(&it.name.as_str()) && !is_cache_path(it));
        if !fields.is_empty() {
            let summary = format!("{name} differs, and JAX copies it into the compile options.");
            let finding = cause::JAX_OPTION_CHANGED
                .finding(summary)
                .entry(entry::OPTIONS);
            let finding = finding.change(name, a.as_deref(), b.as_deref());
            case.findings.push(with_fields(finding, &fields));
        }
    }
}

/// A log has no config, but the fields themselves say which of JAX's options can set them.
fn likely_set_by_jax_options(case: &mut Case) {
    if case.a.inputs.config.is_some() && case.b.inputs.config.is_some() {
        return;
    }
    let known = whymiss_jax_options::options_that_reach_compile_options(case.b.parts.rules.release);
    for option in &known {
        let is_its = |it: &FieldChange| option.fields.contains(&it.name.as_str());
        let fields = case.take_fields(|it| is_its(it) && !is_cache_path(it) && !is_override(it));
        let Some(first) = fields.first() else {
            continue;
        };
        let setters = known
            .iter()
            .filter(|it| it.fields.contains(&first.name.as_str()));
        let setters = setters.map(|it| it.name).collect::<Vec<_>>().join(" or ");
        let names = words::list(fields.iter().map(|field| &field.name), 3);
        let summary =
            format!("The compile options differ in {names}, which JAX sets from {setters}.");
        let finding = cause::JAX_OPTION_CHANGED
            .finding(summary)
            .entry(entry::OPTIONS);
        case.findings.push(with_values(finding, &fields));
    }
}

fn with_values(finding: Finding, fields: &[FieldChange]) -> Finding {
    let shown = fields.iter().take(MOST_SHOWN);
    shown.fold(finding, |so_far, it| {
        so_far.change(&it.name, it.a.as_deref(), it.b.as_deref())
    })
}

fn unseen(case: &Case) -> Finding {
    let program_differs = case.a.digest(entry::COMPUTATION) != case.b.digest(entry::COMPUTATION);
    let summary = if program_differs {
        "The compile options differ too. That may follow from the program, but a digest cannot show it."
    } else {
        "The compile options differ, and their digests cannot show in which field."
    };
    let mut finding = cause::OPTIONS_DIFFER
        .finding(summary)
        .command(CAPTURE_COMMAND);
    let [logged_a, logged_b] = [case.a, case.b].map(|it| &it.inputs.logged_options.shown);
    for (label, a) in logged_a.iter() {
        let b = logged_b.iter().find(|(other, b)| other == label && b != a);
        if let Some((_, b)) = b {
            finding = finding.change(&format!("{label}, as logged"), Some(a), Some(b));
        }
    }
    for (name, a, b) in case.changed_options(entry::OPTIONS) {
        finding = finding.change(name, a.as_deref(), b.as_deref());
    }
    finding.entry(entry::OPTIONS)
}

/// Fields that differ before JAX clears them. Those that an excluded flag set are already noted.
fn note_ignored(case: &mut Case) {
    let (a, b) = (&case.a.parts, &case.b.parts);
    let Some((raw_a, raw_b)) = value(&a.options).zip(value(&b.options)) else {
        return;
    };
    if !case.open.is_empty() || raw_a == raw_b {
        return;
    }
    for field in proto::diff(raw_a, &a.schema, raw_b, &b.schema) {
        let mut noted = case.ignored.iter().flat_map(|(_, a, b)| a.iter().chain(b));
        if !noted.any(|flag| flag.contains(&field.name)) {
            case.ignored.push((field.name, field.a, field.b));
        }
    }
}
