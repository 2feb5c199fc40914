//! Which files belong to one launch, and to which of its processes.

use std::collections::{BTreeMap, HashMap, HashSet};

use whymiss_environment::Environment;
use whymiss_ingest::manifest::Captures;
use whymiss_ingest::text::names::rank_within;
use whymiss_model::{Artefact, Artefacts, Located, paths};

use super::listing::{EntryFile, Listing, key_in_name};
use super::{config::Config, dump::Dump, log::Log, metrics::Metrics, proto::Proto};
use crate::about::FRAMEWORK;
use crate::prelude::*;

/// A file is matched against only so many of its folder's launches, the latest.
const MAX_LAUNCHES_TRIED: usize = 16;

/// The files of one folder or capture.
#[derive(Default)]
pub struct Group {
    /// For a capture: what it shares with those of the launch's other processes, and its rank.
    pub launch_id: Option<String>,
    pub rank: Option<u32>,
    pub config: Option<Rc<Config>>,
    pub environments: Vec<Rc<Environment>>,
    pub protos: Vec<Located<Proto>>,
    pub launches: Vec<Launch>,
    pub cache: Option<CacheContents>,
    pub cache_before: Option<CacheContents>,
}

/// Each key, with its file's size if that is known.
pub type CacheContents = BTreeMap<u128, Option<u64>>;

#[derive(Default)]
pub struct Launch {
    /// The first of its files.
    pub path: Rc<str>,
    pub processes: BTreeMap<Option<u32>, Process>,
    kinds: HashSet<(Kind, Option<u32>)>,
    pub keys: HashSet<u128>,
}

#[derive(Default)]
pub struct Process {
    pub dumps: Vec<Rc<Dump>>,
    pub logs: Vec<Rc<Log>>,
}

/// A process writes one file of each kind, so a second one begins another launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Dump,
    ExecutorLog,
    OtherLog,
}

struct Grouper {
    captures: Captures,
    groups: BTreeMap<String, Group>,
}

/// The groups by folder. A capture counts as a file of the folder in which it lies.
pub fn groups(artefacts: &Artefacts) -> BTreeMap<String, Group> {
    let (captures, groups) = (Captures::among(artefacts), BTreeMap::new());
    let mut grouper = Grouper { captures, groups };
    for config in artefacts.of::<Config>() {
        grouper.group_of(&config).config = Some(config.artefact.clone());
    }
    for dump in artefacts.of::<Dump>() {
        let name = dump.file_name();
        let ordinal = name.rsplit_once('.').and_then(|(_, it)| it.parse().ok());
        let rank = ordinal.or_else(|| rank_within(name));
        let keys = dump.0.keys().map(|(key, _)| *key).collect();
        let process = grouper.process_of(&dump, Kind::Dump, rank, keys);
        process.dumps.push(dump.artefact);
    }
    for log in artefacts.of::<Log>() {
        let rank = log.rank.or_else(|| rank_within(log.file_name()));
        let keys = log.records.keys().copied().collect();
        let kind = match log.has_executor_lines {
            true => Kind::ExecutorLog,
            false => Kind::OtherLog,
        };
        let process = grouper.process_of(&log, kind, rank, keys);
        process.logs.push(log.artefact);
    }
    for proto in artefacts.of::<Proto>() {
        grouper.group_of(&proto).protos.push(proto);
    }
    for pasted in artefacts.of::<Environment>() {
        if is_about_torch(&pasted) || grouper.groups.contains_key(pasted.folder()) {
            grouper.group_of(&pasted).environments.push(pasted.artefact);
        }
    }
    for listing in artefacts.of::<Listing>() {
        let group = grouper.group_of(&listing);
        let cache = match listing.file_name().contains("before") {
            true => group.cache_before.get_or_insert_default(),
            false => group.cache.get_or_insert_default(),
        };
        cache.extend(listing.0.iter().copied());
    }
    for file in artefacts.of::<EntryFile>() {
        let entry = key_in_name(file.file_name()).map(|key| (key, Some(file.0)));
        let nearest = paths::upwards(file.folder()).find(|it| grouper.groups.contains_key(*it));
        let folder = nearest.unwrap_or(file.folder()).to_owned();
        let group = grouper.groups.entry(folder).or_default();
        group.cache.get_or_insert_default().extend(entry);
    }
    for (folder, group) in &mut grouper.groups {
        group.launches.iter_mut().for_each(Launch::place_unranked);
        if let Some((root, manifest)) = grouper.captures.around(folder) {
            group.launch_id = Some(manifest.run.clone()).filter(|id| !id.is_empty());
            group.rank = rank_within(paths::file_name(root));
        }
    }
    lend_configs(&mut grouper.groups);
    grouper.groups
}

/// Where this scheme has files, so that no other claims the settings pasted beside them.
pub fn folders(artefacts: &Artefacts) -> HashSet<String> {
    fn of<T: Artefact>(artefacts: &Artefacts) -> Vec<String> {
        artefacts.of::<T>().map(|it| it.folder().into()).collect()
    }
    let printed = [of::<Dump>, of::<Log>, of::<Metrics>].map(|of| of(artefacts));
    let saved = [of::<Config>, of::<Listing>, of::<Proto>].map(|of| of(artefacts));
    printed.into_iter().chain(saved).flatten().collect()
}

/// Whether pasted settings tell of this framework even with no other file beside them.
fn is_about_torch(pasted: &Environment) -> bool {
    let has = |start| pasted.variables.iter().any(|it| it.0.starts_with(start));
    let has_package = pasted.packages.get(FRAMEWORK).is_some();
    !has("JAX_") && (has("PJRT_DEVICE") || has("PT_XLA_") || (has_package && has("XLA_")))
}

/// A config serves the folders below it that have none, and then is no launch of its own.
fn lend_configs(groups: &mut BTreeMap<String, Group>) {
    let take =
        |(folder, group): (&String, &mut Group)| Some((folder.clone(), group.config.take()?));
    let configs: HashMap<_, _> = groups.iter_mut().filter_map(take).collect();
    let mut unused = configs.clone();
    for (folder, group) in groups.iter_mut().filter(|it| !it.1.launches.is_empty()) {
        let nearest = paths::upwards(folder).find(|it| configs.contains_key(*it));
        group.config = nearest.map(|it| configs[it].clone());
        nearest.and_then(|it| unused.remove(it));
    }
    for (folder, config) in unused {
        groups.entry(folder).or_default().config = Some(config);
    }
}

impl Grouper {
    fn group_of<T>(&mut self, file: &Located<T>) -> &mut Group {
        let around = self.captures.around(file.folder()).map(|(root, _)| root);
        // A log that was saved beside a capture tells of the same launch.
        let beside = self.captures.only_one_in(file.folder());
        let root = around.or(beside.filter(|root| self.groups.contains_key(*root)));
        let folder = root.unwrap_or(file.folder()).to_owned();
        self.groups.entry(folder).or_default()
    }

    fn process_of<T>(
        &mut self,
        file: &Located<T>,
        kind: Kind,
        rank: Option<u32>,
        keys: HashSet<u128>,
    ) -> &mut Process {
        // A capture stores its dump and its log in as many pieces as it likes.
        let is_piece = self.captures.around(file.folder()).is_some();
        let launches = &mut self.group_of(file).launches;
        let recent = (0..launches.len()).rev().take(MAX_LAUNCHES_TRIED);
        let open = recent.filter(|&it| is_piece || !launches[it].kinds.contains(&(kind, rank)));
        let best = open.max_by_key(|&it| launches[it].keys.intersection(&keys).count());
        let launch = match best {
            Some(place) => &mut launches[place],
            None => launches.push_mut(Launch::new(&file.path)),
        };
        launch.kinds.extend((!is_piece).then_some((kind, rank)));
        launch.keys.extend(keys);
        launch.processes.entry(rank).or_default()
    }
}

impl Launch {
    pub fn new(path: &str) -> Self {
        Self {
            path: path.into(),
            ..Self::default()
        }
    }

    pub fn logs(&self) -> impl Iterator<Item = &Rc<Log>> {
        self.processes.values().flat_map(|process| &process.logs)
    }

    /// What has no rank goes to the first: only that one prints the analysis.
    fn place_unranked(&mut self) {
        if self.processes.len() > 1
            && let Some(unranked) = self.processes.remove(&None)
            && let Some(first) = self.processes.values_mut().next()
        {
            first.dumps.extend(unranked.dumps);
            first.logs.extend(unranked.logs);
        }
        if self.processes.len() == 1
            && let Some(only) = self.processes.remove(&Some(0))
        {
            self.processes.insert(None, only);
        }
    }
}
