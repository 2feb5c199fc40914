//! What each entry holds, decoded, and how it differs between two lookups.

use std::collections::BTreeMap;

use whymiss_jax_key::{flag_reasons, flags, ingredients};

use super::{options, program, topology};
use crate::prelude::*;

pub fn of(lookup: &JaxLookup, name: &str) -> Vec<Section> {
    let sections = match name {
        entry::COMPUTATION => program::of(lookup),
        entry::FLAGS => flag_table(lookup).into_iter().collect(),
        entry::OPTIONS => options::of(lookup),
        entry::ACCELERATOR | entry::DEVICES => topology::of(lookup),
        _ => vec![Section::table(
            "Contents",
            &["Part", "Value"],
            rows::plain(strings(lookup, name)),
        )],
    };
    or_else_why_not(sections, lookup, name)
}

pub fn between(a: &JaxLookup, b: &JaxLookup, name: &str) -> Vec<Section> {
    let changes = match name {
        entry::COMPUTATION => return or_else_why_not(program::between(a, b), b, name),
        entry::FLAGS => flag_changes(a, b),
        entry::OPTIONS => options::changes(a, b),
        entry::ACCELERATOR | entry::DEVICES => topology::changes(a, b),
        _ => rows::changed(&strings(a, name), &strings(b, name)),
    };
    let side = usize::from(b.entry(name).is_some());
    let sections = of([a, b][side], name);
    if changes.is_empty() {
        return sections;
    }
    let changes = Section::of_pair("Differences", "", &[], changes);
    let own = sections.into_iter().map(|it| it.of_side(side));
    [changes].into_iter().chain(own).collect()
}

fn or_else_why_not(mut sections: Vec<Section>, lookup: &JaxLookup, name: &str) -> Vec<Section> {
    sections.retain(|section| section.row_count > 0 || section.note.is_some());
    if sections.is_empty() {
        let note = match lookup.entry(name).map(|it| it.digest.is_some()) {
            Some(true) => "Only its digest is known.",
            Some(false) => "They are not known.",
            None => "This lookup has no such entry.",
        };
        sections.push(Section::remark("Contents", note));
    }
    sections
}

/// The strings of a small entry, by name.
fn strings(lookup: &JaxLookup, name: &str) -> Vec<(String, String)> {
    let Some(bytes) = lookup.bytes(name) else {
        return Vec::new();
    };
    let backend = value(&lookup.parts.backend);
    let backend = backend.filter(|_| matches!(name, entry::BACKEND_VERSION | entry::THE_BACKEND));
    match backend.and_then(|it| ingredients::backend_strings(it, lookup.parts.rules).ok()) {
        Some(strings) => {
            let labels = ["platform", "platform version", "runtime type"].map(String::from);
            Vec::from_iter(labels.into_iter().zip(strings.into_iter().map_into()))
        }
        None if bytes.is_empty() => vec![(name.into(), "(empty)".into())],
        None => vec![(name.into(), String::from_utf8_lossy(bytes).into_owned())],
    }
}

fn flag_table(lookup: &JaxLookup) -> Option<Section> {
    value(&lookup.parts.flags)?;
    let row = |flag: whymiss_report::Flag| {
        let (tone, reason) = match flag.warning {
            Some(warning) => (Tone::Warning, format!("{} {warning}", flag.reason)),
            None if flag.included => (Tone::Plain, flag.reason),
            None => (Tone::Muted, flag.reason),
        };
        let verdict = if flag.included { "in" } else { "out" };
        Row::new([verdict.into(), flag.flag, flag.origin, reason]).with_tone(tone)
    };
    let rows = Vec::from_iter(flag_reasons::explain(&lookup.parts).into_iter().map(row));
    Some(match rows.is_empty() {
        true => Section::remark("Flags", "No flag was given, so nothing is hashed here."),
        false => Section::table("Flags", &["Key", "Flag", "From", "Why"], rows),
    })
}

fn flag_changes(a: &JaxLookup, b: &JaxLookup) -> Vec<Row> {
    let by_name = |lookup: &JaxLookup| {
        let mut named = BTreeMap::<_, Vec<_>>::new();
        for flag in value(&lookup.parts.flags)? {
            let values = named.entry(flag.name()).or_default();
            values.push(flag.value().unwrap_or("(no value)"));
        }
        let row = |(name, values): (&str, Vec<_>)| (name.to_owned(), values.join(", then "));
        Some(Vec::from_iter(named.into_iter().map(row)))
    };
    let by_place = |lookup: &JaxLookup| {
        let hashed = flags::hashed(value(&lookup.parts.flags)?, lookup.parts.rules);
        let places = (1..).map(|place| format!("flag {place}"));
        Some(Vec::from_iter(places.zip(hashed.into_iter().map_into())))
    };
    // Equal flags may still be hashed in another order.
    let views = [by_name(a).zip(by_name(b)), by_place(a).zip(by_place(b))];
    let mut changes = views.iter().flatten().map(|(a, b)| rows::changed(a, b));
    changes.find(|it| !it.is_empty()).unwrap_or_default()
}
