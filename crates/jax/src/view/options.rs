//! The compile options, field by field.

use std::collections::HashSet;

use whymiss_jax_key::{flag_reasons, launch, options};
use whymiss_jax_read::dumps::debug_options::DebugOptions;
use whymiss_xla_proto::{self as proto, CompileOptions, Field};

use crate::prelude::*;

pub fn of(lookup: &JaxLookup) -> Vec<Section> {
    let parts = &lookup.parts;
    let Some(raw) = given(lookup) else {
        return Vec::new();
    };
    let (mut set, mut left_out, mut defaults) = (Vec::new(), Vec::new(), Vec::new());
    for field in raw.fields(&parts.schema) {
        match why_left_out(&field, parts) {
            Some(reason) => left_out.push((field, reason)),
            None if field.is_default => defaults.push(Row::new([field.name, field.value])),
            None => {
                let origin = launch::origin(&field, parts).unwrap_or_default();
                set.push(Row::new([field.name, field.value, origin]));
            }
        }
    }
    left_out.sort_by_key(|(field, _)| field.is_default);
    let row = |(it, why): (Field, _)| Row::new([it.name, it.value, why]).with_tone(Tone::Muted);
    let cleared = left_out.into_iter().map(row).collect();
    let mut set = Section::table("Set for this compile", &["Field", "Value", "Set by"], set);
    if parts.original_form {
        set = set.with_note("The original form of the key hashes only some of these, one by one.");
    }
    let columns = ["Field", "Value", "Why"];
    let cleared = Section::table("Cleared before hashing", &columns, cleared);
    let defaults = Section::table("Hashed at their defaults", &["Field", "Value"], defaults);
    vec![set, cleared, defaults]
}

/// Hashed differences, then those that are cleared away.
pub fn changes(a: &JaxLookup, b: &JaxLookup) -> Vec<Row> {
    let diff = |of: fn(&JaxLookup) -> Option<CompileOptions>| match of(a).zip(of(b)) {
        Some((first, second)) => proto::diff(&first, &a.parts.schema, &second, &b.parts.schema),
        None => Vec::new(),
    };
    let mut hashed = diff(JaxLookup::hashed_options);
    hashed.sort_by_key(|field| field.both_default);
    let paths: HashSet<&String> = hashed.iter().map(|field| &field.path).collect();
    let mut cleared = diff(given);
    cleared.retain(|field| !paths.contains(&field.path));
    let row = |it: &FieldChange, remark| rows::change(&(it.name.clone() + remark), [&it.a, &it.b]);
    let unhashed = |it| row(it, " (not hashed)").with_tone(Tone::Muted);
    let hashed = hashed.iter().map(|it| match it.both_default {
        true => row(it, " (the release's default)"),
        false => row(it, ""),
    });
    hashed.chain(cleared.iter().map(unhashed)).collect()
}

/// Before clearing if possible. Options that turned out not to give JAX's digest are not shown.
fn given(lookup: &JaxLookup) -> Option<CompileOptions> {
    let is_refuted = lookup.digest(entry::OPTIONS).is_some()
        && lookup.bytes(entry::OPTIONS).is_none()
        && lookup.inputs.options.is_none();
    let raw = value(&lookup.parts.options).filter(|_| !is_refuted);
    raw.map(|raw| CompileOptions::clone(raw))
        .or_else(|| lookup.hashed_options())
}

fn why_left_out(field: &Field, parts: &Parts) -> Option<String> {
    if field.name == "device_assignment" && options::replaces_devices(parts) {
        return Some("The ids become 0, 1, 2, ..., so that all hosts can share one key.".into());
    }
    let is_left_out = match options::is_override(&field.path) {
        true => options::drops_override(&field.name, parts),
        false => parts.rules.clears(&field.name),
    };
    let purpose = flag_reasons::purpose(&field.name).filter(|_| is_left_out)?;
    let first = rules::cleared_since(&field.name).filter(|&it| it > rules::published()[0]);
    let since = first.map(|first| format!("; cleared since {first}"));
    Some(format!("It {purpose}{}.", since.unwrap_or_default()))
}

pub fn changes_table(fields: &[FieldChange]) -> Section {
    let row = |it: &FieldChange| rows::change(&it.name, [&it.a, &it.b]);
    let rows = fields.iter().map(row).collect();
    Section::of_pair("Differences", "Field", &[], rows)
}

pub fn of_dump(options: &DebugOptions, title: &str) -> Section {
    let row = |(name, value): (&String, &String)| Row::new([name, value, &rules::hashing(name)]);
    let rows = options.0.iter().map(row);
    Section::table(title, &["Field", "Value", "In JAX's key"], rows.collect())
}
