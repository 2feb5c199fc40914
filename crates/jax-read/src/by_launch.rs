//! Decides which lookups and compiles belong to one launch, and which lookups to one compile.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use whymiss_ingest::compile_record;
use whymiss_ingest::manifest::Captures;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::{Artefacts, Compile, paths};
use whymiss_report::{CompileId, Outcome};

use crate::by_folder::FilesByFolder;
use crate::outcome_file::{Call, OutcomeFile, Structures};

/// Lookups with their folders, and compiles with the paths of their records.
#[derive(Default)]
struct Files {
    origins: Vec<String>,
    lookups: Vec<(String, Inputs)>,
    compiles: Vec<(Rc<str>, Compile)>,
}

pub fn group(
    lookups: Vec<(String, Inputs)>,
    artefacts: &Artefacts,
    outcomes: &FilesByFolder<OutcomeFile>,
) -> Vec<Launch> {
    let captures = Captures::among(artefacts);
    let (mut all, mut places) = (Vec::<Files>::new(), HashMap::new());
    let mut place_of = |all: &mut Vec<Files>, folder: &str, is_captured: bool| {
        let capture = captures.around(folder).filter(|_| is_captured);
        let origin = capture.map_or(folder, |(root, _)| root).to_owned();
        let run = capture
            .map(|(_, it)| it.run.clone())
            .filter(|run| !run.is_empty());
        *places
            .entry(run.unwrap_or(origin.clone()))
            .or_insert_with(|| {
                all.push(Files {
                    origins: vec![origin],
                    ..Files::default()
                });
                all.len() - 1
            })
    };
    for (folder, inputs) in lookups {
        let place = place_of(
            &mut all,
            &folder,
            inputs.record.has_digests() || inputs.record.compile.is_some(),
        );
        all[place].lookups.push((folder, inputs));
    }
    for (path, compile) in compile_record::compiles(artefacts, "jax") {
        let place = place_of(&mut all, paths::folder(&path), true);
        all[place].compiles.push((path, compile));
    }
    join_ranks(all)
        .into_iter()
        .map(|it| it.into_launch(outcomes))
        .collect()
}

/// Hosts that were started one by one share no run id, but their ranks fit together.
fn join_ranks(all: Vec<Files>) -> Vec<Files> {
    let mut joined: Vec<(Files, BTreeSet<u32>)> = Vec::new();
    // The places of the launches, by their number of processes.
    let mut by_size: HashMap<u32, Vec<usize>> = HashMap::new();
    for files in all {
        let records = || files.lookups.iter().map(|it| &it.1.record);
        let ranks: BTreeSet<u32> = records().filter_map(|it| it.rank).collect();
        let size = records()
            .filter_map(|it| it.process_count)
            .max()
            .filter(|&size| size > 1);
        let mut none = Vec::new();
        let places = size.map_or(&mut none, |size| by_size.entry(size).or_default());
        match places.iter().find(|&&at| joined[at].1.is_disjoint(&ranks)) {
            Some(&at) => {
                let (first, known) = &mut joined[at];
                first.origins.extend(files.origins);
                first.lookups.extend(files.lookups);
                first.compiles.extend(files.compiles);
                known.extend(ranks);
            }
            None => {
                places.push(joined.len());
                joined.push((files, ranks));
            }
        }
    }
    joined.into_iter().map(|it| it.0).collect()
}

impl Files {
    fn into_launch(mut self, outcomes: &FilesByFolder<OutcomeFile>) -> Launch {
        let mut launch = Launch::new(&self.origins.remove(0), Vec::new());
        (launch.has_forms, launch.extent.other_captures) =
            (!self.compiles.is_empty(), self.origins);
        let records: HashMap<Rc<str>, CompileId> = self
            .compiles
            .into_iter()
            .map(|(path, it)| (path, launch.add_compile(it).id))
            .collect();
        let call_in = |folder: &str| outcomes.within(folder).first()?.call.as_ref();
        let structures = Structures::of(self.lookups.iter().filter_map(|it| call_in(&it.0)));
        for (folder, mut inputs) in self.lookups {
            let (record, root) = (&inputs.record, paths::folder(paths::folder(&folder)));
            let path = record
                .compile
                .as_ref()
                .map(|it| format!("{root}/compiles/{it}.json"));
            let compile = match path
                .and_then(|it| records.get(it.trim_start_matches(|c| c == '/' && root.is_empty())))
            {
                Some(id) => Some(&mut launch.compiles[id.0 as usize]),
                None => {
                    let compile = call_in(&folder).unwrap_or(&Call::default()).to_compile(
                        &record.ending,
                        record.module.as_deref(),
                        &structures,
                    );
                    compile.map(|it| {
                        launch.add_compile(Compile {
                            rank: record.rank,
                            ..it
                        })
                    })
                }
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
