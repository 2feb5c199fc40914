//! Whether the keys that a run looked up are in a folder.

use crate::causes::folder::key_changes_each_launch;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use whymiss_jax_read::functions::function_of;
use whymiss_jax_read::functions::is_operation_name;
use whymiss_report::Outcome;

use whymiss_jax_key::files::config::Config;
use whymiss_jax_read::folder::contents::{Contents, Stored};
use whymiss_jax_read::folder::name::module_of;
use whymiss_model::{Finding, Inspected};
use whymiss_report::{Lookup, Row, Section, Source, Tone};

use crate::causes::folder::{key_absent, key_in_folder, key_under_other_hash};
use crate::inspect;

/// The entries of every folder on one side.
pub struct Index<'a> {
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
        let asked: HashSet<String> = lookups
            .iter()
            .filter_map(|it| it.lookup.key.clone())
            .collect();
        for inspected in lookups {
            if let Some(confirmed) = self.confirmed(inspected) {
                **inspected = confirmed;
            }
            let lookup = &inspected.lookup;
            let Some(key) = &lookup.key else { continue };
            let (state, tone, finding) = self.state(key, lookup);
            let outcome = lookup.outcome.to_string();
            rows.push(Row::new([key.as_str(), &outcome, state]).with_tone(tone));
            inspected
                .findings
                .extend(self.new_key(lookup, &asked).or(finding));
        }
        let columns = ["key", "outcome", "in the folder"];
        (!rows.is_empty()).then(|| Section::table("Lookups", &columns, rows))
    }

    /// Only JAX names files, so a file that has an assumed key proves the assumptions.
    fn confirmed(&self, inspected: &Inspected) -> Option<Inspected> {
        if inspected.lookup.key_source != Source::Assumed {
            return None;
        }
        let inputs = &inspect::lookup_of(inspected)?.inputs;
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

    fn new_key(&self, lookup: &Lookup, asked: &HashSet<String>) -> Option<Finding> {
        let key = lookup
            .key
            .as_deref()
            .filter(|_| lookup.outcome == Outcome::Miss)?;
        let module = module_of(key).filter(|it| !is_operation_name(function_of(it)))?;
        let others = self
            .keys_by_module
            .get(module)?
            .iter()
            .filter(|it| !asked.contains(**it));
        let earlier: Vec<&Stored> = others.map(|it| self.entries[it]).collect();
        earlier.first()?;
        Some(key_changes_each_launch::finding(
            module,
            self.entries.get(key)?,
            &earlier,
        ))
    }

    fn state(&self, key: &str, lookup: &Lookup) -> (&'static str, Tone, Option<Finding>) {
        let others = module_of(key).and_then(|module| self.keys_by_module.get(module));

        match (self.entries.get(key), others) {
            (Some(stored), _) if stored.damage().is_some() => {
                ("there, but damaged", Tone::Warning, None)
            }
            (Some(_), _) => ("there", Tone::Plain, key_in_folder::detect(lookup.outcome)),
            (None, Some(others)) => {
                let finding = key_under_other_hash::finding(key, lookup.key_source, others);
                ("under another hash", Tone::Changed, Some(finding))
            }
            (None, None) => (
                "absent",
                Tone::Warning,
                Some(key_absent::finding(lookup.outcome)),
            ),
        }
    }
}
