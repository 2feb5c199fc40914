//! Which files belong to one launch, and to which of its processes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use whymiss_environment::Environment;
use whymiss_ingest::manifest::Captures;
use whymiss_ingest::text::names;
use whymiss_model::{Artefact, Artefacts, Located, paths};

use super::config::Config;
use super::dump::Dump;
use super::listing::{EntryFile, Listing, key_in_name};
use super::log::Log;
use super::proto::Proto;
use crate::about::FRAMEWORK;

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
    /// A capture stores its dump and its log in as many pieces as it likes.
    Piece,
}

struct Grouper {
    captures: Captures,
    groups: BTreeMap<String, Group>,
}

/// The groups by folder. A capture counts as a file of the folder in which it lies.
pub fn groups(artefacts: &Artefacts) -> BTreeMap<String, Group> {
    let mut grouper = Grouper {
        captures: Captures::among(artefacts),
        groups: BTreeMap::new(),
    };
    for config in artefacts.of::<Config>() {
        grouper.group_of(&config).config = Some(config.artefact.clone());
    }
    for dump in artefacts.of::<Dump>() {
        let ordinal = dump
            .file_name()
            .rsplit_once('.')
            .and_then(|(_, it)| it.parse().ok());
        let rank = ordinal.or_else(|| names::rank_within(dump.file_name()));
        let keys = dump.0.iter().map(|block| block.key).collect();
        let process = grouper.process_of(&dump, Kind::Dump, rank, keys);
        process.dumps.push(dump.artefact);
    }
    for log in artefacts.of::<Log>() {
        let rank = log.rank.or_else(|| names::rank_within(log.file_name()));
        let kind = if log.has_executor_lines {
            Kind::ExecutorLog
        } else {
            Kind::OtherLog
        };
        let keys = log.records.iter().map(|record| record.key).collect();
        grouper
            .process_of(&log, kind, rank, keys)
            .logs
            .push(log.artefact);
    }
    for proto in artefacts.of::<Proto>() {
        grouper.group_of(&proto).protos.push(proto);
    }
    for environment in artefacts.of::<Environment>() {
        if is_about_torch(&environment) || grouper.groups.contains_key(environment.folder()) {
            grouper
                .group_of(&environment)
                .environments
                .push(environment.artefact);
        }
    }
    for listing in artefacts.of::<Listing>() {
        let is_before = listing.file_name().contains("before");
        let group = grouper.group_of(&listing);
        let cache = if is_before {
            &mut group.cache_before
        } else {
            &mut group.cache
        };
        cache
            .get_or_insert_default()
            .extend(listing.0.iter().copied());
    }
    for file in artefacts.of::<EntryFile>() {
        let entry = key_in_name(file.file_name()).map(|key| (key, Some(file.size)));
        let folder = grouper
            .nearest(file.folder())
            .unwrap_or(file.folder())
            .to_owned();
        let group = grouper.groups.entry(folder).or_default();
        group.cache.get_or_insert_default().extend(entry);
    }
    grouper.finish()
}

/// Where this scheme has files, so that no other claims the settings pasted beside them.
pub fn folders(artefacts: &Artefacts) -> HashSet<String> {
    fn of<T: Artefact>(artefacts: &Artefacts) -> impl Iterator<Item = String> {
        artefacts.of::<T>().map(|it| it.folder().to_owned())
    }
    of::<Dump>(artefacts)
        .chain(of::<Log>(artefacts))
        .chain(of::<super::metrics::Metrics>(artefacts))
        .chain(of::<Config>(artefacts))
        .chain(of::<Listing>(artefacts))
        .chain(of::<Proto>(artefacts))
        .collect()
}

/// Whether pasted settings tell of this framework even with no other file beside them.
fn is_about_torch(environment: &Environment) -> bool {
    let has = |prefix| {
        environment
            .variables
            .iter()
            .any(|(name, _)| name.starts_with(prefix))
    };
    let has_package = environment.packages.get(FRAMEWORK).is_some();
    !has("JAX_") && (has("PJRT_DEVICE") || has("PT_XLA_") || (has_package && has("XLA_")))
}

impl Grouper {
    fn group_of<T>(&mut self, file: &Located<T>) -> &mut Group {
        let folder = match self.captures.around(file.folder()) {
            Some((root, _)) => root,
            None => self.only_capture_in(file.folder()).unwrap_or(file.folder()),
        };
        self.groups.entry(folder.to_owned()).or_default()
    }

    /// A log that was saved beside a capture tells of the same launch.
    fn only_capture_in(&self, folder: &str) -> Option<&str> {
        self.captures
            .only_one_in(folder)
            .filter(|root| self.groups.contains_key(*root))
    }

    fn process_of<T>(
        &mut self,
        file: &Located<T>,
        kind: Kind,
        rank: Option<u32>,
        keys: HashSet<u128>,
    ) -> &mut Process {
        let kind = self
            .captures
            .around(file.folder())
            .map_or(kind, |_| Kind::Piece);
        let launches = &mut self.group_of(file).launches;
        let recent = launches.iter().enumerate().rev().take(MAX_LAUNCHES_TRIED);
        let open =
            recent.filter(|(_, it)| kind == Kind::Piece || !it.kinds.contains(&(kind, rank)));
        let best = open.max_by_key(|(_, launch)| launch.keys.intersection(&keys).count());
        let place = best.map_or(launches.len(), |(place, _)| place);
        if place == launches.len() {
            launches.push(Launch {
                path: file.path.clone(),
                ..Launch::default()
            });
        }
        let launch = &mut launches[place];
        launch.kinds.insert((kind, rank));
        launch.keys.extend(keys);
        launch.processes.entry(rank).or_default()
    }

    /// The folder itself or the closest one around it that has a group.
    fn nearest<'a>(&self, folder: &'a str) -> Option<&'a str> {
        enclosing(folder).find(|it| self.groups.contains_key(*it))
    }

    /// A config serves the folders below it that have none, and then is no launch of its own.
    fn finish(mut self) -> BTreeMap<String, Group> {
        let own = self
            .groups
            .iter()
            .filter_map(|(folder, it)| Some((folder.clone(), it.config.clone()?)));
        let configs: HashMap<String, Rc<Config>> = own.collect();
        let mut lenders = HashSet::new();
        for (folder, group) in &mut self.groups {
            group.launches.iter_mut().for_each(Launch::place_unranked);
            if let Some((root, manifest)) = self.captures.around(folder) {
                group.launch_id = Some(manifest.run.clone()).filter(|id| !id.is_empty());
                group.rank = names::rank_within(paths::file_name(root));
            }
            if group.config.is_none()
                && !group.launches.is_empty()
                && let Some((lender, config)) =
                    enclosing(folder).find_map(|it| configs.get_key_value(it))
            {
                group.config = Some(config.clone());
                lenders.insert(lender);
            }
        }
        for (_, group) in self
            .groups
            .iter_mut()
            .filter(|(folder, _)| lenders.contains(folder))
        {
            group.config.take_if(|_| group.launches.is_empty());
        }
        self.groups
    }
}

impl Launch {
    /// One process with no dump and no log, of which only a folder's other files tell.
    pub fn without_files(folder: &str) -> Self {
        Self {
            path: folder.into(),
            processes: BTreeMap::from([(None, Process::default())]),
            ..Self::default()
        }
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

/// The folder, then each one around it.
fn enclosing(folder: &str) -> impl Iterator<Item = &str> {
    let parent = |folder: &&str| (!folder.is_empty()).then(|| folder.rfind('/').unwrap_or(0));
    std::iter::successors(Some(folder), move |inner| Some(&folder[..parent(inner)?]))
}
