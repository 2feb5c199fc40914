//! Whether the keys that a run looked up are in a folder.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::causes::folder::{
    key_absent, key_changes_each_launch, key_in_folder, key_under_other_hash,
};
use crate::inspect;
use crate::prelude::*;

/// The entries of every folder on one side.
#[derive(Default)]
pub struct Index<'a> {
    entries: HashMap<&'a str, &'a Stored>,
    keys_by_module: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Index<'a> {
    pub fn of(folders: impl Iterator<Item = &'a Contents>) -> Self {
        let mut index = Self::default();
        for (key, stored) in folders.flat_map(|contents| &contents.entries) {
            if let (Some(module), None) = (module_of(key), index.entries.insert(key, stored)) {
                index.keys_by_module.entry(module).or_default().push(key);
            }
        }
        index
    }

    /// Gives each lookup that has a key a finding, and returns them all as a table.
    pub fn check(&self, runs: &mut [Run]) -> Option<Section> {
        let mut rows = Vec::new();
        let lookups = runs.iter().flat_map(|run| &run.lookups);
        let asked: HashSet<_> = lookups.filter_map(|it| it.lookup.key.clone()).collect();
        for inspected in runs.iter_mut().flat_map(|run| &mut run.lookups) {
            if let Some(confirmed) = self.confirmed(inspected) {
                *inspected = confirmed;
            }
            let lookup = &inspected.lookup;
            let Some(key) = &lookup.key else { continue };
            let (state, tone, finding) = self.state(key, lookup);
            rows.push(Row::new([key, &lookup.outcome.to_string(), state]).with_tone(tone));
            let missed = Some(key).filter(|_| lookup.outcome == Outcome::Miss);
            let new_key = missed.and_then(|key| self.new_key(key, &asked));
            inspected.findings.extend(new_key.or(finding));
        }
        let columns = ["key", "outcome", "in the folder"];
        (!rows.is_empty()).then(|| Section::table("Lookups", &columns, rows))
    }

    /// Only JAX names files, so a file that has an assumed key proves the assumptions.
    fn confirmed(&self, inspected: &Inspected) -> Option<Inspected> {
        let is_assumed = inspected.lookup.key_source == Source::Assumed;
        let inputs = &inspect::lookup_of(inspected).filter(|_| is_assumed)?.inputs;
        let mut candidates = vec![inputs.clone()];
        let mut other = inputs.clone();
        if let Some(config) = other.config.as_mut().filter(|it| it.compression.is_none()) {
            Rc::make_mut(config).compression = Some("zstandard".into());
            candidates.push(other);
        }
        candidates.into_iter().find_map(|mut inputs| {
            let key = inspect::one(inputs.clone()).lookup.key;
            inputs.record.key = Some(key.filter(|key| self.entries.contains_key(key.as_str()))?);
            Some(inspect::one(inputs))
        })
    }

    fn new_key(&self, key: &str, asked: &HashSet<String>) -> Option<Finding> {
        let module = module_of(key).filter(|it| !is_operation_name(function_of(it)))?;
        let keys = self.keys_by_module.get(module)?.iter();
        let others = keys.filter(|it| !asked.contains(**it));
        let earlier: Vec<&Stored> = others.map(|it| self.entries[it]).collect();
        key_changes_each_launch::detect(module, self.entries.get(key)?, &earlier)
    }

    fn state(&self, key: &str, lookup: &Lookup) -> (&'static str, Tone, Option<Finding>) {
        let others = module_of(key).and_then(|module| self.keys_by_module.get(module));
        let outcome = lookup.outcome;
        match (self.entries.get(key).map(|it| it.damage()), others) {
            (Some(Some(_)), _) => ("there, but damaged", Tone::Warning, None),
            (Some(None), _) => ("there", Tone::Plain, key_in_folder::detect(outcome)),
            (None, Some(others)) => {
                let finding = key_under_other_hash::finding(key, lookup.key_source, others);
                ("under another hash", Tone::Changed, Some(finding))
            }
            (None, None) => ("absent", Tone::Warning, Some(key_absent::finding(outcome))),
        }
    }
}
