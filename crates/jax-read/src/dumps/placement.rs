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
        let busy: BTreeSet<_> = other_subjects
            .map(|path| folder(&path).to_owned())
            .collect();

        let files = files(artefacts);
        let mut dumps = Self::default();
        for (paths, places) in place(&files, launches) {
            let dump = Dump::of(&paths.iter().map(|path| &files[path]).collect::<Vec<_>>());
            let config = Rc::new(Config {
                flags_assumption: assumption_about_flags(&dump),
                ..dump.config()
            });
            for &place in &places {
                fill(&mut launches[place], &config, places.len() > 1);
            }
            let mut origins: Vec<_> = places
                .iter()
                .map(|&it| launches[it].origin.clone())
                .collect();
            let is_foreign = foreign_folders.contains(folder(&paths[0]));
            if places.is_empty() && (is_foreign || !dump.is_about_jax()) {
                continue;
            }
            let is_context = busy.contains(folder(&paths[0])) && !dump.has_flags();
            if places.is_empty() && !is_context {
                origins.push(paths[0].to_string());
                launches.push(lone_launch(&paths[0], &config));
            }
            dumps.0.push(Placed {
                dump,
                paths,
                origins,
            });
        }
        dumps
    }

    /// The release that a file's own dump gives, or else one beside it, or else a lookup of it.
    pub fn release_at(&self, path: &str, runs: &[Run]) -> Option<Release> {
        let given = |is_near: &dyn Fn(&str) -> bool| {
            let near = self
                .0
                .iter()
                .filter(|it| it.paths.iter().any(|path| is_near(path)));
            agreed(near.filter_map(|it| it.dump.release()))
        };
        given(&|other| other == path)
            .or_else(|| release_of_runs(runs, |origin| origin == path))
            .or_else(|| given(&|other| folder(other) == folder(path)))
            .or_else(|| release_of_runs(runs, |origin| origin == folder(path)))
    }
}

impl Placed {
    /// Its own, or else that of the runs that it serves.
    pub fn release(&self, runs: &[Run]) -> Option<Release> {
        let serves = |origin: &str| self.origins.iter().any(|it| it == origin);
        self.dump
            .release()
            .or_else(|| release_of_runs(runs, serves))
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
        let fitting = without_flags
            .as_ref()
            .filter(|_| inputs.record.has_digests());
        inputs.config = Some(fitting.unwrap_or(config).clone());
    }
}

fn lone_launch(path: &str, config: &Rc<Config>) -> Launch {
    let config = Some(config.clone());
    Launch::new(
        path,
        vec![Inputs {
            config,
            ..Inputs::default()
        }],
    )
}

/// What must be assumed to give the flags a digest, unless the dump states them plainly.
fn assumption_about_flags(dump: &Dump) -> Option<&'static str> {
    if !dump.has_flags() {
        return Some("Assumes that no variable holds flags.");
    }
    let is_doubtful = dump
        .flags()
        .any(|flags| flags.is_computed || flags.is_disputed);
    is_doubtful.then_some("Assumes that the last flags given were used as they are spelled.")
}

fn release_of_runs(runs: &[Run], has_origin: impl Fn(&str) -> bool) -> Option<Release> {
    let runs = runs.iter().filter(|run| has_origin(&run.origin));
    let lookups = runs.flat_map(|run| &run.lookups);
    agreed(lookups.filter_map(|it| it.lookup.release.as_ref()?.parse().ok()))
}
