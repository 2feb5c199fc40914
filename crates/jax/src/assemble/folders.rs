//! Adds cache folders to an assembly whose launches are complete.

use std::rc::Rc;

use whymiss_jax_read::folder::folders;
use whymiss_model::{LISTED_KEY_SIZE, Program};
use whymiss_report::Entry;
use whymiss_xla_proto::CacheEntry;

use super::presence::Index;
use super::without_digest;
use crate::causes;
use crate::causes::folder::entry_partly_read;
use crate::prelude::*;
use crate::view;

/// About how many bytes the lookup of an entry takes, which has no hash tree.
const STORED_LOOKUP_SIZE: usize = 4 << 10;

/// Beside a launch, a folder is evidence about that launch's lookups. Alone, it is a run itself.
pub fn add(artefacts: &Artefacts, budget: &mut Budget, assembly: &mut Assembly) {
    let folders = folders(artefacts);
    if folders.is_empty() {
        return;
    }
    let has_launch = super::has_launch(assembly);
    if let Some(section) = Index::of(folders.values()).check(&mut assembly.runs) {
        assembly.exhibit("Keys in the cache folder", move || vec![section.clone()]);
    }
    let is_alone = folders.len() == 1;
    for (origin, contents) in folders {
        assembly.findings.extend(causes::folder::detect(&contents));
        if !has_launch {
            let fits = |(_, stored): &(_, &Stored)| match stored.file {
                Some(_) => budget.admits(STORED_LOOKUP_SIZE, &origin),
                None => budget.admits(LISTED_KEY_SIZE, &origin),
            };
            let lookups = contents.entries.iter().filter(fits).map(inspect);
            let run = Run::new(&origin, RunKind::Store, lookups.collect());
            assembly.runs.push(run);
        }
        let title = match is_alone {
            true => "Cache folder".into(),
            false => format!("Cache folder {origin}"),
        };
        assembly.exhibit(&title, move || view::folder::of(&contents));
    }
}

/// Its key if its name has one, and its file unless it is only listed.
struct StoredEntry(Option<String>, Option<Rc<EntryFile>>);

impl Detail for StoredEntry {
    fn sections(&self, name: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        let later = later.and_then(|it| it.of::<Self>()?.1.as_ref());
        Vec::from_iter(self.1.as_ref().and_then(|own| match later {
            Some(later) => view::stored::between(own, later, name),
            None => view::stored::of(own, name),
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
fn inspect((key, stored): (&String, &Stored)) -> Inspected {
    let file = stored.file.as_ref().map(|file| &file.artefact);
    let contents = file.and_then(|it| it.contents());
    let own_key = module_of(key).map(|_| key);
    let lookup = Lookup {
        module: stored.module(key).map(str::to_owned),
        key: own_key.cloned(),
        key_source: own_key.map_or(Source::Unknown, |_| Source::Logged),
        compile_seconds: stored.compile_seconds().map(f64::from),
        entries: contents.map(entries).unwrap_or_default(),
        ..Lookup::default()
    };
    let mut inspected = Inspected::new(&JAX, lookup, StoredEntry(own_key.cloned(), file.cloned()));
    let program = file.and_then(|it| it.program());
    inspected.program.outline = program.map(|it| Program::outline_of(it.parameter_shapes()));
    let gap = contents.and_then(|contents| contents.gap.as_deref());
    inspected.findings = Vec::from_iter(gap.map(entry_partly_read::finding));
    inspected
}

/// They have no digests: an entry does not hold the bytes that were hashed.
fn entries(contents: &CacheEntry) -> Vec<Entry> {
    let program = contents.module.as_ref().map(|module| {
        let size = words::count(module.instruction_count(), "instruction");
        let note = "The file holds the program after optimisation, not as it was hashed.";
        without_digest(entry::COMPUTATION, size, note)
    });
    let options = contents.options.as_ref().map(|options| {
        let devices = options.device_assignment().map(|it| it.to_string());
        let note = "The file does not say which release hashed them.";
        without_digest(entry::OPTIONS, devices.unwrap_or_default(), note)
    });
    program.into_iter().chain(options).collect()
}
