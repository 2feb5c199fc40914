//! Adds cache folders to an assembly whose launches are complete.

use std::rc::Rc;

use whymiss_jax_key::entry;
use whymiss_jax_read::folder::contents::Stored;
use whymiss_jax_read::folder::entry::EntryFile;
use whymiss_jax_read::folder::folders;
use whymiss_jax_read::folder::name::module_of;
use whymiss_model::{
    Artefacts, Assembly, Budget, Detail, Finding, Inspected, LISTED_KEY_SIZE, Program, Run,
    RunKind, words,
};
use whymiss_report::{Entry, Lookup, Section, Source};
use whymiss_xla_proto::CacheEntry;

use super::presence::Index;
use crate::about::JAX;
use crate::causes::folder::entry_partly_read;
use crate::{causes, view};

/// About how many bytes the lookup of an entry takes, which has no hash tree.
const STORED_LOOKUP_SIZE: usize = 4 << 10;

/// Beside a launch, a folder is evidence about that launch's lookups. Alone, it is a run itself.
pub fn add(artefacts: &Artefacts, budget: &mut Budget, assembly: &mut Assembly) {
    let folders = folders(artefacts);
    if folders.is_empty() {
        return;
    }
    let has_compiles = assembly.runs.iter().any(|it| !it.compiles.is_empty());
    let lookups = assembly.runs.iter_mut().flat_map(|run| &mut run.lookups);
    let mut lookups: Vec<_> = lookups.collect();
    let has_launch = has_compiles || lookups.iter().any(|it| it.lookup.module.is_some());
    if let Some(section) = Index::of(folders.values()).check(&mut lookups) {
        assembly.exhibit("Keys in the cache folder", move || vec![section.clone()]);
    }
    let is_alone = folders.len() == 1;
    for (origin, contents) in folders {
        assembly.findings.extend(causes::folder::detect(&contents));
        if !has_launch {
            let size = |it: &Stored| match it.file {
                Some(_) => STORED_LOOKUP_SIZE,
                None => LISTED_KEY_SIZE,
            };
            let entries = contents
                .entries
                .iter()
                .filter(|(_, it)| budget.admits(size(it), &origin));
            let lookups = entries.map(|(key, stored)| inspect(key, stored)).collect();
            assembly
                .runs
                .push(Run::new(&origin, RunKind::Store, lookups));
        }
        let title = match is_alone {
            true => "Cache folder".into(),
            false => format!("Cache folder {origin}"),
        };
        assembly.exhibit(&title, move || view::folder::of(&contents));
    }
}

/// Its key if its name has one, and its file unless it is only listed.
struct StoredEntry(Option<Rc<str>>, Option<Rc<EntryFile>>);

impl Detail for StoredEntry {
    fn sections(&self, name: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        let later = later.and_then(|it| it.of::<Self>()?.1.as_ref());
        Vec::from_iter(self.1.as_ref().and_then(|a| {
            later.map_or_else(
                || view::stored::of(a, name),
                |b| view::stored::between(a, b, name),
            )
        }))
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        match (self, later.of()) {
            (Self(key, Some(a)), Some(Self(other, Some(b)))) if key.is_none() || key != other => {
                causes::folder::entries::explain([a, b])
            }
            _ => Vec::new(),
        }
    }
}

/// An entry as the lookup that once wrote it.
fn inspect(key: &str, stored: &Stored) -> Inspected {
    let file = stored.file.as_ref().map(|file| &file.artefact);
    let contents = file.and_then(|it| it.contents());
    let is_key = module_of(key).is_some();
    let lookup = Lookup {
        module: stored.module(key).map(str::to_owned),
        key: is_key.then(|| key.to_owned()),
        key_source: if is_key {
            Source::Logged
        } else {
            Source::Unknown
        },
        compile_seconds: stored.compile_seconds().map(f64::from),
        entries: contents.map(entries).unwrap_or_default(),
        ..Lookup::default()
    };
    let gap = contents.and_then(|contents| contents.gap.as_deref());
    let detail = StoredEntry(is_key.then(|| key.into()), file.cloned());
    let mut inspected = Inspected::new(&JAX, lookup, detail);
    let program = file.and_then(|it| it.program());
    inspected.program.outline = program.map(|it| Program::outline_of(it.parameter_shapes()));
    inspected
        .findings
        .extend(gap.map(entry_partly_read::finding));
    inspected
}

/// They have no digests: an entry does not hold the bytes that were hashed.
fn entries(contents: &CacheEntry) -> Vec<Entry> {
    let program = contents.module.as_ref().map(|module| {
        let size = words::count(module.instruction_count(), "instruction");
        (
            entry::COMPUTATION,
            size,
            "The file holds the program after optimisation, not as it was hashed.",
        )
    });
    let options = contents.options.as_ref().map(|options| {
        let devices = options.device_assignment().map(|it| it.to_string());
        (
            entry::OPTIONS,
            devices.unwrap_or_default(),
            "The file does not say which release hashed them.",
        )
    });
    let entry = |(name, summary, note): (&str, String, &str)| Entry {
        name: name.into(),
        summary: Some(summary),
        note: Some(note.into()),
        ..Entry::default()
    };
    program.into_iter().chain(options).map(entry).collect()
}
