//! Joins a log's lookups with the files that describe the same ones.

use std::collections::HashSet;
use std::rc::Rc;

use itertools::Itertools;
use whymiss_jax_key::entry;
use whymiss_jax_key::inputs::{Inputs, Launch, Recovered};
use whymiss_jax_key::lookup::JaxLookup;
use whymiss_model::paths;
use whymiss_report::Outcome;

/// The config or topology that stands alone in the log's folder, or is the only one there is.
pub fn only_near<T>(
    path: &str,
    launches: &[Launch],
    part: impl Fn(&Inputs) -> Option<&Rc<T>>,
) -> Option<Rc<T>> {
    let places = [paths::folder(path), path];
    let is_near = |it: &&Launch| launches.len() == 1 || places.contains(&&*it.origin);
    let lookups = launches.iter().filter(is_near).flat_map(|it| &it.lookups);
    let parts = lookups.filter(|it| is_only_settings(it)).filter_map(part);
    parts.cloned().dedup_by(Rc::ptr_eq).exactly_one().ok()
}

/// Files that describe a process and no one compile.
fn is_only_settings(inputs: &Inputs) -> bool {
    inputs.module.is_none() && inputs.options.is_none() && !inputs.record.has_digests()
}

/// The addresses of its config and its topology.
fn settings(inputs: &Inputs) -> impl Iterator<Item = usize> {
    let config = inputs.config.iter().map(|it| Rc::as_ptr(it).addr());
    config.chain(inputs.topology.iter().map(|it| Rc::as_ptr(it).addr()))
}

/// Moves into `logged` the files that it tells of, and adds it to what is left of `launches`.
pub fn join(mut logged: Vec<Launch>, launches: &mut Vec<Launch>) {
    logged.retain(|log| !launches.iter_mut().any(|capture| absorb(capture, log)));
    for log in &mut logged {
        let topology = only_near(&log.origin, launches, |inputs| inputs.topology.as_ref());
        for inputs in &mut log.lookups {
            inputs.topology.clone_from(&topology);
        }
    }
    let mut lookups: Vec<&mut Inputs> = logged.iter_mut().flat_map(|it| &mut it.lookups).collect();
    let lent: HashSet<_> = lookups.iter().flat_map(|it| settings(it)).collect();
    let is_lent = |it: &Inputs| is_only_settings(it) && settings(it).all(|it| lent.contains(&it));
    let loose = launches.iter().flat_map(|it| &it.lookups).collect_vec();
    let mut is_joined = give_files(&loose, &mut lookups).into_iter();
    launches.retain_mut(|launch| {
        let stays = |files: &Inputs| is_joined.next() != Some(true) && !is_lent(files);
        launch.lookups.retain(stays);
        !launch.is_empty()
    });
    launches.extend(logged);
}

/// A log that a capture's own run wrote adds nothing but the endings that the capture lacks.
fn absorb(capture: &mut Launch, log: &Launch) -> bool {
    let captured = &mut capture.lookups;
    if !captured.first().is_some_and(|it| it.record.has_digests()) {
        return false;
    }
    let key = |&place: &usize| captured[place].record.key.as_deref().unwrap_or_default();
    let mut places = (0..captured.len()).rev().into_group_map_by(key);
    let records = log.lookups.iter().map(|inputs| &inputs.record);
    let matches = records.filter(|it| it.key.is_some()).map(|logged| {
        let same_key = places.get_mut(logged.key.as_deref()?)?;
        let alike = same_key.iter().rposition(|&place| {
            let captured = &captured[place].record;
            let outcomes = [captured.ending.outcome, logged.ending.outcome];
            captured.rank.zip(logged.rank).is_none_or(|(a, b)| a == b)
                && (outcomes[0] == outcomes[1] || outcomes.contains(&Outcome::Unknown))
        });
        Some((same_key.remove(alike?), &logged.ending))
    });
    let matches = matches.collect::<Option<Vec<_>>>().unwrap_or_default();
    for &(place, ending) in &matches {
        let inputs = &mut captured[place];
        if inputs.record.ending.outcome == Outcome::Unknown {
            inputs.record.ending.clone_from(ending);
            if let Some(it) = &inputs.compile {
                inputs.record.tell(&mut capture.compiles[it.id.0 as usize]);
            }
        }
    }
    !matches.is_empty()
}

/// What a lookup can be known by, surest first: its key, its program, its name, or being alone.
type Marks = [Option<String>; 4];

/// Says for each set of files whether some logged lookup took it.
fn give_files(loose: &[&Inputs], logged: &mut [&mut Inputs]) -> Vec<bool> {
    let marks = Vec::from_iter(loose.iter().map(|it| marks_of_files(it, logged.first())));
    let mut is_joined = vec![false; loose.len()];
    for kind in
        (0..Marks::default().len()).filter(|&kind| marks.iter().any(|it| it[kind].is_some()))
    {
        let marked = logged.iter().map(|it| marks_of_log(it)[kind].take());
        let mut places = marked.zip(0..).into_group_map();
        for (index, files) in loose.iter().enumerate() {
            let mark = Some(&marks[index][kind]).filter(|it| it.is_some() && !is_joined[index]);
            let same: Vec<usize> = mark.and_then(|it| places.remove(it)).unwrap_or_default();
            // Files that could be those of several keys are not joined to any.
            let keys = same.iter().map(|&it| &logged[it].record.key);
            if keys.dedup().count() == 1 {
                same.iter().for_each(|&it| take_files(logged[it], files));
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

/// One that has taken files has none.
fn marks_of_log(inputs: &Inputs) -> Marks {
    let record = &inputs.record;
    let is_free = inputs.module.is_none() && inputs.options.is_none();
    let (key, module) = (record.key.as_deref(), record.module.as_deref());
    let computation = record.entry(entry::COMPUTATION);
    let program = computation.and_then(|it| it.digest.as_deref());
    [key, program, module, Some("")].map(|it| it.filter(|_| is_free).map(str::to_owned))
}

fn take_files(logged: &mut Inputs, files: &Inputs) {
    logged.module.clone_from(&files.module);
    logged.options.clone_from(&files.options);
    logged.config = files.config.clone().or(logged.config.take());
    logged.topology = files.topology.clone().or(logged.topology.take());
}
