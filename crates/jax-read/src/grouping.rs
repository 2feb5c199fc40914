//! Decides which files belong to one lookup.

use std::collections::HashSet;
use std::rc::Rc;

use whymiss_jax_key::entry::Content;
use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::files::module::Module;
use whymiss_jax_key::files::options::OptionsFile;
use whymiss_jax_key::files::printed::PrintedModule;
use whymiss_jax_key::files::record::{HashedBytes, Recorded};
use whymiss_jax_key::files::topology::Topology;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::paths::natural_order;
use whymiss_model::{Artefact, Artefacts, Located};
use whymiss_report::Problem;

use crate::by_folder::{FilesByFolder, Folder};
use crate::by_launch;
use crate::outcome_file::OutcomeFile;

pub fn launches(artefacts: &Artefacts, problems: &mut Vec<Problem>) -> Vec<Launch> {
    let mut files = Files::new(artefacts, problems);
    let mut lookups: Vec<(String, Inputs)> = Vec::new();
    for record in artefacts.of::<Recorded>() {
        lookups.push((record.folder().to_owned(), files.captured_lookup(&record)));
    }
    for module in artefacts.of::<Module>() {
        lookups.extend(files.lookup_around(&module));
    }
    for options in artefacts.of::<OptionsFile>() {
        lookups.extend(files.lookup_around(&options));
    }
    for config in artefacts.of::<Config>() {
        lookups.extend(files.lookup_around(&config));
    }
    for topology in artefacts.of::<Topology>() {
        lookups.extend(files.lookup_around(&topology));
    }
    by_launch::group(lookups, artefacts, &files.endings)
}

struct Files<'a> {
    modules: FilesByFolder<Module>,
    printed: FilesByFolder<PrintedModule>,
    options: FilesByFolder<OptionsFile>,
    configs: FilesByFolder<Config>,
    topologies: FilesByFolder<Topology>,
    endings: FilesByFolder<OutcomeFile>,
    hashed: FilesByFolder<HashedBytes>,
    /// The paths of the files that some lookup has, or that were found ambiguous.
    taken: HashSet<Rc<str>>,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Files<'a> {
    fn new(artefacts: &Artefacts, problems: &'a mut Vec<Problem>) -> Self {
        Self {
            modules: FilesByFolder::of(artefacts),
            printed: FilesByFolder::of(artefacts),
            options: FilesByFolder::of(artefacts),
            configs: FilesByFolder::of(artefacts),
            topologies: FilesByFolder::of(artefacts),
            endings: FilesByFolder::of(artefacts),
            hashed: FilesByFolder::of(artefacts),
            taken: HashSet::new(),
            problems,
        }
    }

    /// A captured lookup has what is in its own folder, and borrows nothing.
    fn captured_lookup(&mut self, file: &Located<Recorded>) -> Inputs {
        let folder = file.folder();
        let mut record = Recorded::clone(file);
        if let Some(ending) = self.endings.within(folder).first() {
            record.ending = ending.ending.clone();
        }
        for bytes in self.hashed.within(&format!("{folder}/hashed")) {
            let number = bytes.file_name().split('-').next();
            let index = number.and_then(|number| number.parse::<usize>().ok());
            if let Some(entry) = index.and_then(|index| record.entries.get_mut(index)) {
                entry.content = Some(Content::Bytes(bytes.artefact.0.clone()));
            }
        }
        let mut chooser = Chooser {
            for_name: file.file_name(),
            may_reach_out: false,
            taken: &mut self.taken,
            problems: self.problems,
        };
        Inputs {
            module: chooser.among(self.modules.folder(folder)),
            printed: chooser
                .among(self.printed.folder(folder))
                .map(|it| it.artefact),
            options: chooser.among(self.options.folder(folder)),
            config: chooser
                .among(self.configs.folder(folder))
                .map(|it| it.artefact),
            topology: chooser
                .among(self.topologies.folder(folder))
                .map(|it| it.artefact),
            record,
            ..Inputs::default()
        }
    }

    /// The lookup of a file that no lookup has yet, with the folder that it is in.
    fn lookup_around<T: Artefact>(&mut self, seed: &Located<T>) -> Option<(String, Inputs)> {
        if self.taken.contains(&seed.path) && !self.shares_its_path(seed) {
            return None;
        }
        let mut chooser = Chooser {
            for_name: seed.file_name(),
            may_reach_out: self.modules.only_folder().is_some()
                && self.modules.folder(seed.folder()).is_some(),
            taken: &mut self.taken,
            problems: self.problems,
        };
        let inputs = Inputs {
            module: seed.as_kind(),
            options: chooser.near(seed, &self.options),
            config: chooser.near(seed, &self.configs).map(|it| it.artefact),
            topology: chooser.near(seed, &self.topologies).map(|it| it.artefact),
            ..Inputs::default()
        };
        self.taken.insert(seed.path.clone());
        Some((seed.folder().to_owned(), inputs))
    }

    /// Two modules can have one path, when they were picked from two folders one after the other.
    fn shares_its_path<T: Artefact>(&self, seed: &Located<T>) -> bool {
        let Some(module) = seed.as_kind::<Module>() else {
            return false;
        };
        let siblings = self.modules.within(seed.folder());
        let is_earlier =
            |it: &Located<Module>| natural_order(&it.path).lt(natural_order(&seed.path));
        let first = siblings.get(siblings.partition_point(is_earlier));
        first.is_some_and(|first| !Rc::ptr_eq(&first.artefact, &module.artefact))
    }
}

struct Chooser<'a> {
    for_name: &'a str,
    /// Whether a file from an unrelated folder may serve, since no other lookup could own it.
    may_reach_out: bool,
    taken: &'a mut HashSet<Rc<str>>,
    problems: &'a mut Vec<Problem>,
}

impl Chooser<'_> {
    /// The seed itself, or a file beside or above it, or the only one there is.
    fn near<S: Artefact, T: Artefact>(
        &mut self,
        seed: &Located<S>,
        files: &FilesByFolder<T>,
    ) -> Option<Located<T>> {
        if let Some(itself) = seed.as_kind() {
            return Some(itself);
        }
        let only = files.only_folder().filter(|_| self.may_reach_out);
        self.among(files.above(seed.folder()).or(only))
    }

    fn among<T>(&mut self, folder: Option<&Folder<T>>) -> Option<Located<T>> {
        let candidates = folder?.candidates_for(self.for_name);
        let first = candidates.files.first()?;
        if !candidates.were_offered.replace(true) {
            let paths = candidates.files.iter().map(|it| it.path.clone());
            self.taken.extend(paths);
        }
        if !candidates.differ {
            return Some(first.clone());
        }
        let names = candidates.names();
        self.problems.push(first.problem(format!(
            "{names} differ, and each could belong to {}, so none is used. Put each lookup in its \
             own folder, or load one of them as run B.",
            self.for_name
        )));
        None
    }
}
