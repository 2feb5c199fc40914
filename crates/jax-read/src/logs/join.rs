//! Joins a log's lookups with the files that describe the same ones.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_jax_key::entry;
use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::inputs::{Inputs, Launch, Recovered};
use whymiss_jax_key::lookup::JaxLookup;
use whymiss_model::paths;
use whymiss_report::Outcome;

/// The config that stands alone in the log's folder, or is the only one there is.
pub fn config_for(log_path: &str, launches: &[Launch]) -> Option<Rc<Config>> {
    only_near(log_path, launches, |inputs| inputs.config.as_ref())
}

fn only_near<T>(
    path: &str,
    launches: &[Launch],
    part: impl Fn(&Inputs) -> Option<&Rc<T>>,
) -> Option<Rc<T>> {
    let folder = paths::folder(path);
    let is_near =
        |launch: &&Launch| launches.len() == 1 || launch.origin == folder || launch.origin == path;
    let lookups = launches
        .iter()
        .filter(is_near)
        .flat_map(|launch| &launch.lookups);
    let mut parts = lookups
        .filter(|inputs| is_only_settings(inputs))
        .filter_map(part);
    let first = parts.next()?;
    parts
        .all(|other| Rc::ptr_eq(first, other))
        .then(|| first.clone())
}

/// Files that describe a process and no one compile.
fn is_only_settings(inputs: &Inputs) -> bool {
    inputs.module.is_none() && inputs.options.is_none() && !inputs.record.has_digests()
}

/// Moves into `logged` the files that it tells of, and adds it to what is left of `launches`.
pub fn join(mut logged: Vec<Launch>, launches: &mut Vec<Launch>) {
    logged.retain(|log| !launches.iter_mut().any(|capture| absorb(capture, log)));
    for log in &mut logged {
        let topology = only_near(&log.origin, launches, |inputs| inputs.topology.as_ref());
        log.lookups
            .iter_mut()
            .for_each(|inputs| inputs.topology.clone_from(&topology));
    }
    let mut lookups: Vec<&mut Inputs> = logged.iter_mut().flat_map(|it| &mut it.lookups).collect();
    let configs: HashSet<_> = lookups
        .iter()
        .filter_map(|it| it.config.as_ref().map(Rc::as_ptr))
        .collect();
    let topologies: HashSet<_> = lookups
        .iter()
        .filter_map(|it| it.topology.as_ref().map(Rc::as_ptr))
        .collect();
    let is_shared_out = |files: &Inputs| {
        is_only_settings(files)
            && files
                .config
                .as_ref()
                .is_none_or(|it| configs.contains(&Rc::as_ptr(it)))
            && files
                .topology
                .as_ref()
                .is_none_or(|it| topologies.contains(&Rc::as_ptr(it)))
    };
    let loose = launches.iter().flat_map(|launch| &launch.lookups);
    let mut is_joined = give_files(&loose.collect::<Vec<_>>(), &mut lookups).into_iter();
    for launch in launches.iter_mut() {
        launch
            .lookups
            .retain(|files| is_joined.next() != Some(true) && !is_shared_out(files));
    }
    launches.retain(|launch| !launch.is_empty());
    launches.extend(logged);
}

/// A log that a capture's own run wrote adds nothing but the endings that the capture lacks.
fn absorb(capture: &mut Launch, log: &Launch) -> bool {
    if !capture
        .lookups
        .first()
        .is_some_and(|inputs| inputs.record.has_digests())
    {
        return false;
    }
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, inputs) in capture.lookups.iter().enumerate().rev() {
        places
            .entry(inputs.record.key.as_deref().unwrap_or_default())
            .or_default()
            .push(place);
    }
    let mut matches = Vec::new();
    for logged in log
        .lookups
        .iter()
        .map(|inputs| &inputs.record)
        .filter(|it| it.key.is_some())
    {
        let is_alike = |&place: &usize| {
            let captured = &capture.lookups[place].record;
            let outcomes = [captured.ending.outcome, logged.ending.outcome];
            captured.rank.zip(logged.rank).is_none_or(|(a, b)| a == b)
                && (outcomes[0] == outcomes[1] || outcomes.contains(&Outcome::Unknown))
        };
        let same_key = logged.key.as_deref().and_then(|key| places.get_mut(key));
        match same_key.and_then(|all| Some(all.remove(all.iter().rposition(is_alike)?))) {
            Some(place) => matches.push((place, &logged.ending)),
            None => return false,
        }
    }
    for &(place, ending) in &matches {
        let captured = &mut capture.lookups[place].record.ending;
        if captured.outcome == Outcome::Unknown {
            captured.clone_from(ending);
            let inputs = &capture.lookups[place];
            inputs
                .compile
                .iter()
                .for_each(|it| inputs.record.tell(&mut capture.compiles[it.id.0 as usize]));
        }
    }
    !matches.is_empty()
}

/// What a lookup can be known by, surest first: its key, its program, its name, or being alone.
type Marks = [Option<String>; 4];

/// Says for each set of files whether some logged lookup took it.
fn give_files(loose: &[&Inputs], logged: &mut [&mut Inputs]) -> Vec<bool> {
    let marks: Vec<Marks> = loose
        .iter()
        .map(|files| marks_of_files(files, logged.first()))
        .collect();
    let mut is_joined = vec![false; loose.len()];
    if marks.iter().flatten().all(Option::is_none) {
        return is_joined;
    }
    for kind in 0..Marks::default().len() {
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, inputs) in logged.iter().enumerate() {
            let is_free = inputs.module.is_none() && inputs.options.is_none();
            if let Some(mark) = marks_of_log(inputs)[kind].take().filter(|_| is_free) {
                places.entry(mark).or_default().push(place);
            }
        }
        for (index, (files, marks)) in loose.iter().zip(&marks).enumerate() {
            let mark = marks[kind].as_ref().filter(|_| !is_joined[index]);
            let same = mark
                .and_then(|mark| places.remove(mark))
                .unwrap_or_default();
            // Files that could be those of several keys are not joined to any.
            let keys: HashSet<_> = same
                .iter()
                .map(|&place| logged[place].record.key.clone())
                .collect();
            if keys.len() == 1 {
                same.iter()
                    .for_each(|&place| take_files(logged[place], files));
                is_joined[index] = true;
            }
        }
    }
    is_joined
}

/// `like` lends the release to files that came without a config.
fn marks_of_files(files: &Inputs, like: Option<&&mut Inputs>) -> Marks {
    if files.record.has_digests() || is_only_settings(files) {
        return Marks::default();
    }
    let mut files = files.clone();
    files.recovered = like.map(|logged| {
        let recovered = logged.recovered.as_ref();
        Rc::new(Recovered {
            jaxlib_version: recovered.and_then(|it| it.jaxlib_version.clone()),
            ..Recovered::default()
        })
    });
    let lookup = JaxLookup::of(files);
    let (key, module) = (lookup.chain.key.as_deref(), lookup.module());
    let alone = module.is_none().then_some("");
    [key, lookup.digest(entry::COMPUTATION), module, alone].map(|it| it.map(str::to_owned))
}

fn marks_of_log(inputs: &Inputs) -> Marks {
    let record = &inputs.record;
    let program = record
        .entry(entry::COMPUTATION)
        .and_then(|entry| entry.digest.as_deref().map(str::to_owned));
    [
        record.key.clone(),
        program,
        record.module.clone(),
        Some(String::new()),
    ]
}

fn take_files(logged: &mut Inputs, files: &Inputs) {
    logged.module.clone_from(&files.module);
    logged.options.clone_from(&files.options);
    logged.config = files.config.clone().or(logged.config.take());
    logged.topology = files.topology.clone().or(logged.topology.take());
}
