//! Whether the keys that a run looked up are in a folder.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::{Finding, Lookup, Outcome, Row, Section, Source, Tone};

use super::contents::{Contents, Stored};
use super::name::{abridged, module_of};
use crate::explain::causes::{FindingExt, jax_folder as cause};
use crate::model::Inspected;
use crate::schemes::jax::detail::JaxLookup;
use crate::schemes::jax::files::config::Config;
use crate::schemes::jax::inspect;
use crate::words;

/// The entries of every folder on one side.
pub(super) struct Index<'a> {
    entries: HashMap<&'a str, &'a Stored>,
    keys_by_module: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Index<'a> {
    pub fn of(folders: impl Iterator<Item = &'a Contents>) -> Self {
        let mut index = Self {
            entries: HashMap::new(),
            keys_by_module: HashMap::new(),
        };
        for (key, stored) in folders.flat_map(|contents| &contents.entries) {
            if let (Some(module), None) = (module_of(key), index.entries.insert(key, stored)) {
                index.keys_by_module.entry(module).or_default().push(key);
            }
        }
        index
    }

    /// Gives each lookup that has a key a finding, and returns them all as a table.
    pub fn check(&self, lookups: &mut [&mut Inspected]) -> Option<Section> {
        let mut rows = Vec::new();
        for inspected in lookups {
            if let Some(confirmed) = self.confirmed(inspected) {
                **inspected = confirmed;
            }
            let lookup = &inspected.lookup;
            let Some(key) = &lookup.key else { continue };
            let (state, tone, finding) = self.state(key, lookup);
            let outcome = lookup.outcome.to_string();
            rows.push(Row::new([key.as_str(), &outcome, state]).with_tone(tone));
            inspected.findings.extend(finding);
        }
        let columns = ["key", "outcome", "in the folder"];
        (!rows.is_empty()).then(|| Section::table("Lookups", &columns, rows))
    }

    /// Only JAX names files, so a file that has an assumed key proves the assumptions.
    fn confirmed(&self, inspected: &Inspected) -> Option<Inspected> {
        if inspected.lookup.key_source != Source::Assumed {
            return None;
        }
        let inputs = &inspected.detail_as::<JaxLookup>()?.inputs;
        let mut candidates = vec![inputs.clone()];
        if let Some(config) = inputs.config.as_ref().filter(|it| it.compression.is_none()) {
            let compression = Some("zstandard".into());
            let mut other = inputs.clone();
            other.config = Some(Rc::new(Config {
                compression,
                ..Config::clone(config)
            }));
            candidates.push(other);
        }
        candidates.into_iter().find_map(|mut inputs| {
            let key = inspect::one(inputs.clone()).lookup.key;
            inputs.record.key = Some(key.filter(|key| self.entries.contains_key(key.as_str()))?);
            Some(inspect::one(inputs))
        })
    }

    fn state(&self, key: &str, lookup: &Lookup) -> (&'static str, Tone, Option<Finding>) {
        let namesakes = module_of(key).and_then(|module| self.keys_by_module.get(module));
        let is_firm = lookup.key_source.is_firm();
        let which = if is_firm { "key" } else { "assumed key" };
        match (self.entries.get(key), namesakes) {
            (Some(stored), _) if stored.damage().is_some() => {
                ("there, but damaged", Tone::Warning, None)
            }
            (Some(_), _) => ("there", Tone::Plain, present(lookup.outcome)),
            (None, Some(others)) => {
                let summary = format!(
                    "The cache folder lacks the {which}, but has the module under another hash."
                );
                let others = words::list(others.iter().map(|key| abridged(key)), 3);
                let finding = cause::KEY_UNDER_OTHER_HASH.finding(summary);
                (
                    "under another hash",
                    Tone::Changed,
                    Some(finding.value(&abridged(key), others)),
                )
            }
            (None, None) => ("absent", Tone::Warning, Some(absent(lookup.outcome))),
        }
    }
}

fn present(outcome: Outcome) -> Option<Finding> {
    let summary = match outcome {
        Outcome::Hit => return None,
        Outcome::Miss => {
            "The key is in the cache folder, so the write worked and a rerun should hit."
        }
        Outcome::LoadFailed => "The key is in the cache folder, though its entry did not load.",
        _ => "The key is in the cache folder.",
    };
    Some(cause::KEY_IN_FOLDER.finding(summary))
}

fn absent(outcome: Outcome) -> Finding {
    cause::KEY_ABSENT.finding(match outcome {
        Outcome::Hit => "The lookup hit, yet the cache folder has no entry for its module.",
        Outcome::Miss => "The module was compiled, yet the cache folder has no entry for it.",
        _ => "The cache folder has no entry for the module, under any hash.",
    })
}
