//! Differences in the compile options, traced to what set each field.

pub mod cache_path_changed;
pub mod compiler_option_changed;
pub mod device_assignment_changed;
pub mod fields;
pub mod jax_option_changed;
pub mod option_field_changed;
pub mod options_differ;
pub mod profile_changed;

use self::fields::{is_cache_path, is_device_assignment, is_override};
use crate::prelude::*;

chapter!("JAX: compile options"; &mut Vec<FieldChange> => Finding;
    cache_path_changed, compiler_option_changed, device_assignment_changed, profile_changed, jax_option_changed, option_field_changed);

pub fn explain(case: &mut Case) -> Vec<Finding> {
    if !case.is_open(entry::OPTIONS) {
        note_ignored(case);
        return Vec::new();
    }
    let is_upgrade = case.is_upgrade();
    let Some(had_fields) = case.fields.as_ref().map(|it| !it.is_empty()) else {
        let is_settled = !is_upgrade && case.settle(entry::OPTIONS);
        return Vec::from_iter(is_settled.then(|| options_differ::finding(case)));
    };
    let mut findings = jax_option_changed::of_configs(case);
    // Across an upgrade, only what a user sets can be told from what the release changed.
    let is_users_own = |it: &_| is_override(it) || is_cache_path(it) || is_device_assignment(it);
    let mut fields = case.take_fields(|it| !is_upgrade || is_users_own(it));
    if !is_upgrade && !case.both_have_configs() {
        let release = case.b.parts.rules.release;
        findings.extend(jax_option_changed::of_fields(&mut fields, release));
    }
    findings.extend(detect(&mut fields));
    if case.fields.as_ref().is_some_and(Vec::is_empty) && (had_fields || !is_upgrade) {
        case.settle(entry::OPTIONS);
    }
    findings
}

/// For options whose release is not known, as in dumps and cache entries. A field that only some
/// releases hash is the cause only if nothing else is.
pub fn of_any_release(mut fields: Vec<FieldChange>, is_explained: bool) -> Vec<Finding> {
    fields.retain(|it| !rules::is_never_hashed(&it.name));
    let is_doubtful = |it: &mut FieldChange| rules::cleared_since(&it.name).is_some();
    let mut doubtful: Vec<_> = fields.extract_if(.., is_doubtful).collect();
    let mut findings = detect(&mut fields);
    let severity = match is_explained || !findings.is_empty() {
        true => Severity::Warning,
        false => Severity::Cause,
    };
    let mut paths = doubtful.extract_if(.., |it| is_cache_path(it)).collect();
    for fields in [&mut paths, &mut doubtful] {
        let note = |it: &FieldChange| format!("{} is {}", it.name, rules::hashing(&it.name));
        let notes = Vec::from_iter(fields.iter().take(fields::MAX_SHOWN).map(note));
        let noted = |it: Finding| it.severity(severity).each(&notes, Finding::consequence);
        findings.extend(detect(fields).into_iter().map(noted));
    }
    findings
}

/// Fields that differ before JAX clears them. Those that an excluded flag set are already noted.
fn note_ignored(case: &mut Case) {
    let raw = case.both(|it| &it.options);
    let Some([a, b]) = raw.filter(|[a, b]| case.open.is_empty() && a != b) else {
        return;
    };
    for field in whymiss_xla_proto::diff(a, &case.a.parts.schema, b, &case.b.parts.schema) {
        let noted = case.ignored.iter().flat_map(|it| &it.values);
        if !noted.flatten().any(|flag| flag.contains(&field.name)) {
            case.ignore(field.name, [field.a, field.b]);
        }
    }
}
