//! Two lookups that are being explained by elimination. Each cause takes what it accounts for out
//! of the case, so that no later one is blamed for it.

use whymiss_jax_key::parts::Part;
use whymiss_jax_key::settings::{self, Effect, JaxOption};

use crate::prelude::*;

const MAX_FIELDS_SHOWN: usize = 3;

pub struct Case<'a> {
    pub a: &'a JaxLookup,
    pub b: &'a JaxLookup,
    /// The differing entries that have no finding yet.
    pub open: Vec<&'a str>,
    /// The differing option fields that have no finding yet; `None` if the options are not known.
    pub fields: Option<Vec<FieldChange>>,
    /// What differs and is rightly not in the key.
    pub ignored: Vec<ValueChange>,
    /// The options of JAX that a finding already shows.
    pub shown_options: Vec<String>,
}

impl<'a> Case<'a> {
    pub fn new(a: &'a JaxLookup, b: &'a JaxLookup, differing: &'a [String]) -> Self {
        let open: Vec<&str> = differing.iter().map(String::as_str).collect();
        let diff =
            |(old, new)| whymiss_xla_proto::diff(&old, &a.parts.schema, &new, &b.parts.schema);
        let fields = match open.contains(&entry::OPTIONS) {
            true => a.hashed_options().zip(b.hashed_options()).map(diff),
            false => Some(Vec::new()),
        };
        Self {
            a,
            b,
            open,
            fields,
            ignored: Vec::new(),
            shown_options: Vec::new(),
        }
    }

    pub fn parts(&self) -> [&'a Parts; 2] {
        [&self.a.parts, &self.b.parts]
    }

    /// A part of both lookups, if both have it.
    pub fn both<T>(&self, part: impl Fn(&'a Parts) -> &'a Part<T>) -> Option<[&'a T; 2]> {
        Some([value(part(&self.a.parts))?, value(part(&self.b.parts))?])
    }

    /// Whether both lookups have a digest for this entry.
    pub fn both_have(&self, name: &str) -> bool {
        self.a.digest(name).and(self.b.digest(name)).is_some()
    }

    pub fn both_have_configs(&self) -> bool {
        self.a.inputs.config.is_some() && self.b.inputs.config.is_some()
    }

    pub fn jax_versions(&self) -> [Option<&'a str>; 2] {
        [self.a, self.b].map(|it| Some(it.parts.config.jax_version.as_ref()?.as_str()))
    }

    /// Whether jax or jaxlib is another release, which may change any entry by itself.
    pub fn is_upgrade(&self) -> bool {
        let jaxlibs = [self.a, self.b].map(|it| it.digest(entry::JAXLIB_VERSION));
        let differ = |[a, b]: [Option<&str>; 2]| a.zip(b).is_some_and(|(a, b)| a != b);
        differ(jaxlibs) || differ(self.jax_versions())
    }

    pub fn is_open(&self, entry: &str) -> bool {
        self.open.contains(&entry)
    }

    /// The first of these entries that is open and that both lookups have.
    pub fn first_open(&self, entries: &[&'static str]) -> Option<&'static str> {
        let mut entries = entries.iter().copied();
        entries.find(|it| self.is_open(it) && self.both_have(it))
    }

    /// Whether the entry was still open.
    pub fn settle(&mut self, entry: &str) -> bool {
        let was_open = self.is_open(entry);
        self.open.retain(|&open| open != entry);
        was_open
    }

    pub fn take_fields(&mut self, wanted: impl Fn(&FieldChange) -> bool) -> Vec<FieldChange> {
        let take = |all: &mut Vec<_>| all.extract_if(.., |it| wanted(it)).collect();
        self.fields.as_mut().map(take).unwrap_or_default()
    }

    pub fn ignore(&mut self, name: impl Into<String>, values: [Option<String>; 2]) {
        self.ignored.push(ValueChange::new(name, values));
    }

    /// The options of JAX that have a wanted effect and two values. Each is as in both releases.
    pub fn differing_options(
        &self,
        is_wanted: impl Fn(Effect) -> bool,
    ) -> Vec<([JaxOption; 2], [Option<String>; 2])> {
        let [a, b] = self.parts();
        if a.config == b.config || !self.both_have_configs() {
            return Vec::new();
        }
        let wanted = settings::all(b.rules.release).filter(|it| is_wanted(it.effect()));
        Vec::from_iter(wanted.filter_map(|option| {
            let earlier = settings::find(option.name, a.rules.release)?;
            let values = [a.config.value_of(&earlier), b.config.value_of(&option)];
            (values[0] != values[1]).then_some(([earlier, option], values))
        }))
    }

    /// Those that can change this entry, and that either run has set.
    pub fn changed_options(&self, entry: &str) -> Vec<ValueChange> {
        let options = self.differing_options(|it| it.reaches(entry)).into_iter();
        Vec::from_iter(options.filter_map(|([a, b], values)| {
            let are_defaults = values.each_ref().map(Option::as_deref) == [a.default, b.default];
            (!are_defaults).then(|| ValueChange::new(b.name, values))
        }))
    }

    pub fn show_options(&mut self, finding: Finding, options: Vec<ValueChange>) -> Finding {
        finding.each(options, |all, ValueChange { name, values }| {
            self.shown_options.push(name.clone());
            all.setting(&name, values)
        })
    }

    /// Settles an entry that is one text, if it differs, and gives both texts.
    pub fn settle_text(
        &mut self,
        name: &str,
        part: fn(&Parts) -> &Part<String>,
    ) -> Option<[&'a str; 2]> {
        let text = |it| value(part(it)).map_or("(not known)", String::as_str);
        (self.both_have(name) && self.settle(name)).then(|| self.parts().map(text))
    }
}

/// Names a few fields of the compile options as consequences, and counts the rest.
pub fn with_consequences(mut finding: Finding, fields: &[FieldChange]) -> Finding {
    for FieldChange { name, a, b, .. } in fields.iter().take(MAX_FIELDS_SHOWN) {
        let [a, b] = [a, b].map(|it| it.as_deref().unwrap_or("unset"));
        finding = finding.consequence(format!("{name} goes from {a} to {b} in compile_options"));
    }
    match fields.len().saturating_sub(MAX_FIELDS_SHOWN) {
        0 => finding,
        more => finding.consequence(format!("{more} more fields of compile_options differ")),
    }
}
