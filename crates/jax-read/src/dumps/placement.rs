//! Decides which launches a dump describes, and gives them its settings.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use whymiss_environment::Environment;
use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::paths::{folder, upwards};
use whymiss_model::{Artefacts, Run, agreed};
use whymiss_release::Release;

use super::gather::{Dump, DumpFile};
use super::reader::OptionValues;

/// The dumps of one side, each with the launches that it serves.
#[derive(Default)]
pub struct Dumps(pub Vec<Placed>);

pub struct Placed {
    pub dump: Dump,
    pub paths: Vec<Rc<str>>,
    origins: Vec<String>,
}

impl Dumps {
    /// Gives a config to each lookup that lacks one. A dump that serves none makes its own lookup,
    /// unless it has no flags and there are `other_subjects`, such as listings, in its folder.
    /// One in `foreign_folders` is taken to be about another framework.
    pub fn apply(
        artefacts: &Artefacts,
        launches: &mut Vec<Launch>,
        other_subjects: impl Iterator<Item = Rc<str>>,
        foreign_folders: &HashSet<String>,
    ) -> Self {
        let busy = BTreeSet::from_iter(other_subjects.map(|path| folder(&path).to_owned()));
        let (files, mut dumps) = (files(artefacts), Vec::new());
        for (paths, places) in place(&files, launches) {
            let dump = Dump::of(paths.iter().map(|path| &files[path]));
            let (config, mut origins) = (Rc::new(dump.config()), Vec::new());
            for &place in &places {
                fill(&mut launches[place], &config, places.len() > 1);
                origins.push(launches[place].origin.clone());
            }
            let is_foreign = foreign_folders.contains(folder(&paths[0]));
            if places.is_empty() && (is_foreign || !dump.is_about_jax()) {
                continue;
            }
            let is_context = busy.contains(folder(&paths[0])) && !dump.has_flags();
            if places.is_empty() && !is_context {
                let lone = Launch::new(&paths[0], vec![Inputs::default()]);
                fill(launches.push_mut(lone), &config, false);
                origins.push(paths[0].to_string());
            }
            dumps.push(Placed {
                dump,
                paths,
                origins,
            });
        }
        Self(dumps)
    }

    /// The release that a file's own dump gives, or else one beside it, or else a lookup of it.
    pub fn release_at(&self, path: &str, runs: &[Run]) -> Option<Release> {
        let given = |is_near: &dyn Fn(&Rc<str>) -> bool| {
            let near = self.0.iter().filter(|it| it.paths.iter().any(is_near));
            agreed(near.filter_map(|it| it.dump.release()))
        };
        given(&|other| **other == *path)
            .or_else(|| release_of_runs(runs, |origin| origin == path))
            .or_else(|| given(&|other| folder(other) == folder(path)))
            .or_else(|| release_of_runs(runs, |origin| origin == folder(path)))
    }
}

impl Placed {
    /// Its own, or else that of the runs that it serves.
    pub fn release(&self, runs: &[Run]) -> Option<Release> {
        let serves = |origin: &str| self.origins.iter().any(|it| it == origin);
        let own = self.dump.release();
        own.or_else(|| release_of_runs(runs, serves))
    }
}

fn files(artefacts: &Artefacts) -> BTreeMap<Rc<str>, DumpFile> {
    let mut files: BTreeMap<_, DumpFile> = BTreeMap::new();
    for file in artefacts.of::<Environment>() {
        files.entry(file.path.clone()).or_default().environment = Some(file.clone());
    }
    for file in artefacts.of::<OptionValues>() {
        files.entry(file.path.clone()).or_default().options = Some(file.clone());
    }
    files
}

/// Sets of files that describe one process, each with the places of the launches that it serves.
///
/// A dump inside a log serves that log alone. Those in files of their own serve their folder and
/// those below it, or every launch if no other folder has any.
fn place(
    files: &BTreeMap<Rc<str>, DumpFile>,
    launches: &[Launch],
) -> BTreeMap<Vec<Rc<str>>, Vec<usize>> {
    let origins: BTreeSet<&str> = launches.iter().map(|it| it.origin.as_str()).collect();
    let mut folders: BTreeMap<&str, Vec<Rc<str>>> = BTreeMap::new();
    for path in files.keys().filter(|path| !origins.contains(&path[..])) {
        folders.entry(folder(path)).or_default().push(path.clone());
    }
    let mut unused = folders.clone();
    let mut placed: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, launch) in launches.iter().enumerate() {
        let origin = launch.origin.as_str();
        let nearest = upwards(origin).find_map(|it| folders.get_key_value(it));
        let nearest = nearest.or(folders.first_key_value().filter(|_| folders.len() == 1));
        let mut paths = Vec::new();
        if let Some((folder, shared)) = nearest {
            unused.remove(folder);
            paths.clone_from(shared);
        }
        paths.extend(files.get_key_value(origin).map(|(path, _)| path.clone()));
        if !paths.is_empty() {
            placed.entry(paths).or_default().push(place);
        }
    }
    placed.extend(unused.into_values().map(|paths| (paths, Vec::new())));
    placed
}

fn fill(launch: &mut Launch, config: &Rc<Config>, is_shared: bool) {
    // Logged flags are surer than a dump that may be of another launch.
    let without_flags = (is_shared || config.flags_assumption.is_some()).then(|| {
        Rc::new(Config {
            env: None,
            argv: Vec::new(),
            ..Config::clone(config)
        })
    });
    for inputs in launch.lookups.iter_mut().filter(|it| it.config.is_none()) {
        inputs.config = Some(match &without_flags {
            Some(fitting) if inputs.record.has_digests() => fitting.clone(),
            _ => config.clone(),
        });
    }
}

fn release_of_runs(runs: &[Run], has_origin: impl Fn(&str) -> bool) -> Option<Release> {
    let runs = runs.iter().filter(|run| has_origin(&run.origin));
    let lookups = runs.flat_map(|run| &run.lookups);
    agreed(lookups.filter_map(|it| it.lookup.release.as_ref()?.parse().ok()))
}
