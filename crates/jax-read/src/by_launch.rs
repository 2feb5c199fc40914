//! Decides which lookups and compiles belong to one launch, and which lookups to one compile.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexMap;
use whymiss_ingest::compile_record;
use whymiss_ingest::manifest::Captures;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::{Artefacts, Compile, paths};
use whymiss_report::Outcome;

use crate::by_folder::FilesByFolder;
use crate::outcome_file::{self, Call, OutcomeFile};

/// Lookups with their folders, and compiles with the paths of their records.
#[derive(Default)]
struct Files {
    origins: Vec<String>,
    ranks: BTreeSet<u32>,
    lookups: Vec<(String, Inputs)>,
    compiles: Vec<(Rc<str>, Compile)>,
}

pub fn group(
    lookups: Vec<(String, Inputs)>,
    artefacts: &Artefacts,
    outcomes: &FilesByFolder<OutcomeFile>,
) -> Vec<Launch> {
    let (captures, mut all) = (Captures::among(artefacts), IndexMap::new());
    for (folder, inputs) in lookups {
        let is_captured = inputs.record.has_digests() || inputs.record.compile.is_some();
        let files = launch_of(&mut all, &folder, is_captured.then_some(&captures));
        files.ranks.extend(inputs.record.rank);
        files.lookups.push((folder, inputs));
    }
    for (path, compile) in compile_record::compiles(artefacts, "jax") {
        let files = launch_of(&mut all, paths::folder(&path), Some(&captures));
        files.compiles.push((path, compile));
    }
    let joined = join_ranks(all.into_values()).into_iter();
    joined.map(|it| it.into_launch(outcomes)).collect()
}

/// A launch goes by its capture's run id, or else by its folder.
fn launch_of<'a>(
    all: &'a mut IndexMap<String, Files>,
    folder: &str,
    captures: Option<&Captures>,
) -> &'a mut Files {
    let capture = captures.and_then(|it| it.around(folder));
    let (origin, run) = capture.map_or((folder, ""), |(root, it)| (root, &it.run));
    let name = if run.is_empty() { origin } else { run };
    all.entry(name.to_owned()).or_insert_with(|| Files {
        origins: vec![origin.to_owned()],
        ..Files::default()
    })
}

/// Hosts that were started one by one share no run id, but their ranks fit together.
fn join_ranks(all: impl Iterator<Item = Files>) -> Vec<Files> {
    let mut joined: Vec<Files> = Vec::new();
    // The places of the launches, by their number of processes.
    let mut by_size: HashMap<u32, Vec<usize>> = HashMap::new();
    for files in all {
        let sizes = files.lookups.iter().map(|it| it.1.record.process_count);
        if let Some(size @ 2..) = sizes.flatten().max() {
            let places = by_size.entry(size).or_default();
            let fits = |at: &&usize| joined[**at].ranks.is_disjoint(&files.ranks);
            if let Some(&at) = places.iter().find(fits) {
                joined[at].origins.extend(files.origins);
                joined[at].ranks.extend(files.ranks);
                joined[at].lookups.extend(files.lookups);
                joined[at].compiles.extend(files.compiles);
                continue;
            }
            places.push(joined.len());
        }
        joined.push(files);
    }
    joined
}

impl Files {
    fn into_launch(mut self, outcomes: &FilesByFolder<OutcomeFile>) -> Launch {
        let mut launch = Launch::new(&self.origins.remove(0), Vec::new());
        launch.has_forms = !self.compiles.is_empty();
        launch.extent.other_captures = self.origins;
        let add = |(path, compile)| (path, launch.add_compile(compile).id.0 as usize);
        let places: HashMap<Rc<str>, usize> = self.compiles.into_iter().map(add).collect();
        let call_in = |folder: &str| outcomes.within(folder).first()?.call.as_ref();
        let calls = self.lookups.iter().filter_map(|it| call_in(&it.0));
        let (structures, no_call) = (outcome_file::structures(calls), Call::default());
        for (folder, mut inputs) in self.lookups {
            let (record, root) = (&inputs.record, paths::folder(paths::folder(&folder)));
            let place = record.compile.as_ref().and_then(|name| {
                let path = format!("{root}/compiles/{name}.json");
                places.get(path.trim_start_matches(|c| c == '/' && root.is_empty()))
            });
            let call = call_in(&folder).unwrap_or(&no_call);
            let compile = match place {
                Some(&place) => Some(&mut launch.compiles[place]),
                None => call
                    .to_compile(record, &structures)
                    .map(|it| launch.add_compile(it)),
            };
            // With PGLE a compile has a second key, of which nothing comes.
            inputs.compile = compile.map(|it| {
                if it.program.is_none() || record.ending.outcome != Outcome::Unknown {
                    record.tell(it);
                }
                Rc::new(it.clone())
            });
            launch.lookups.push(inputs);
        }
        launch
    }
}
