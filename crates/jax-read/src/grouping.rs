//! Decides which files belong to one lookup.

use std::collections::HashSet;
use std::rc::Rc;

use itertools::Itertools;
use whymiss_jax_key::entry::Content;
use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::files::module::Module;
use whymiss_jax_key::files::options::OptionsFile;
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
    let mut files = Files {
        modules: &FilesByFolder::of(artefacts),
        options: &FilesByFolder::of(artefacts),
        configs: &FilesByFolder::of(artefacts),
        topologies: &FilesByFolder::of(artefacts),
        taken: HashSet::new(),
        lookups: Vec::new(),
        problems,
    };
    let endings = FilesByFolder::of(artefacts);
    files.add_captured(artefacts, &endings);
    files.add_around::<Module>(artefacts);
    files.add_around::<OptionsFile>(artefacts);
    files.add_around::<Config>(artefacts);
    files.add_around::<Topology>(artefacts);
    by_launch::group(files.lookups, artefacts, &endings)
}

struct Files<'a> {
    modules: &'a FilesByFolder<Module>,
    options: &'a FilesByFolder<OptionsFile>,
    configs: &'a FilesByFolder<Config>,
    topologies: &'a FilesByFolder<Topology>,
    /// The paths of the files that some lookup has, or that were found ambiguous.
    taken: HashSet<Rc<str>>,
    /// Each with the folder that it is in.
    lookups: Vec<(String, Inputs)>,
    problems: &'a mut Vec<Problem>,
}

impl Files<'_> {
    /// A captured lookup has what is in its own folder, and borrows nothing.
    fn add_captured(&mut self, artefacts: &Artefacts, endings: &FilesByFolder<OutcomeFile>) {
        let hashed = FilesByFolder::<HashedBytes>::of(artefacts);
        let printed = FilesByFolder::of(artefacts);
        for file in artefacts.of::<Recorded>() {
            let (folder, name) = (file.folder(), file.file_name());
            let mut record = Recorded::clone(&file);
            if let Some(ending) = endings.within(folder).first() {
                record.ending = ending.ending.clone();
            }
            for bytes in hashed.within(&format!("{folder}/hashed")) {
                let number = bytes.file_name().split('-').next();
                let index = number.and_then(|number| number.parse::<usize>().ok());
                if let Some(entry) = index.and_then(|index| record.entries.get_mut(index)) {
                    entry.content = Some(Content::Bytes(bytes.artefact.0.clone()));
                }
            }
            let (configs, topologies) = (self.configs.get(folder), self.topologies.get(folder));
            let inputs = Inputs {
                module: self.choose(name, self.modules.get(folder)),
                printed: self.choose(name, printed.get(folder)).map(|it| it.artefact),
                options: self.choose(name, self.options.get(folder)),
                config: self.choose(name, configs).map(|it| it.artefact),
                topology: self.choose(name, topologies).map(|it| it.artefact),
                record,
                ..Inputs::default()
            };
            self.lookups.push((folder.to_owned(), inputs));
        }
    }

    /// Makes a lookup of each file of this type that no lookup has yet.
    fn add_around<T: Artefact>(&mut self, artefacts: &Artefacts) {
        for seed in artefacts.of::<T>() {
            if self.taken.insert(seed.path.clone()) || self.shares_its_path(&seed) {
                let inputs = Inputs {
                    module: seed.as_kind(),
                    options: self.near(&seed, self.options),
                    config: self.near(&seed, self.configs).map(|it| it.artefact),
                    topology: self.near(&seed, self.topologies).map(|it| it.artefact),
                    ..Inputs::default()
                };
                self.lookups.push((seed.folder().to_owned(), inputs));
            }
        }
    }

    /// Two modules can have one path, when they were picked from two folders one after the other.
    fn shares_its_path<T: Artefact>(&self, seed: &Located<T>) -> bool {
        let siblings = self.modules.within(seed.folder());
        let is_earlier =
            |it: &Located<Module>| natural_order(&it.path).lt(natural_order(&seed.path));
        let first = || siblings.get(siblings.partition_point(is_earlier));
        let both = seed.as_kind::<Module>().and_then(|it| Some((it, first()?)));
        both.is_some_and(|(module, first)| !Rc::ptr_eq(&first.artefact, &module.artefact))
    }

    /// The seed itself, or a file beside or above it, or the only one there is.
    fn near<S: Artefact, T: Artefact>(
        &mut self,
        seed: &Located<S>,
        files: &FilesByFolder<T>,
    ) -> Option<Located<T>> {
        // A file from an unrelated folder may serve if no other lookup could own it.
        let may_reach_out = self.modules.len() == 1 && self.modules.contains_key(seed.folder());
        let only = files.values().exactly_one().ok().filter(|_| may_reach_out);
        let folder = files.above(seed.folder()).or(only);
        seed.as_kind()
            .or_else(|| self.choose(seed.file_name(), folder))
    }

    /// The file of a folder that goes with the one of this name.
    fn choose<T>(&mut self, name: &str, folder: Option<&Folder<T>>) -> Option<Located<T>> {
        let candidates = folder?.candidates_for(name);
        let first = candidates.files.first()?;
        if !candidates.were_offered.replace(true) {
            let paths = candidates.files.iter().map(|it| it.path.clone());
            self.taken.extend(paths);
        }
        let Some(names) = &candidates.rivals else {
            return Some(first.clone());
        };
        self.problems.push(first.problem(format!(
            "{names} differ, and each could belong to {name}, so none is used. Put each lookup in \
             its own folder, or load one of them as run B."
        )));
        None
    }
}
