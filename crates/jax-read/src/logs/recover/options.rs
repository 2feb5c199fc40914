//! Builds compile options from the release's defaults and what the log offers, until one has the
//! logged digest. A log does not give the number of results or the size of the program.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::{Itertools, iproduct};
use whymiss_jax_key::entry;
use whymiss_jax_key::inputs::{Inputs, ShownSettings};
use whymiss_jax_key::names::CACHE_DIR;
use whymiss_jax_key::options::{hashed_bytes, scrubbed};
use whymiss_jax_key::parts::Parts;
use whymiss_jax_options::{Assumptions, Launch, ModuleShape};
use whymiss_model::words;
use whymiss_xla_proto::{CompileOptions, Setting, apply_flags};

use super::target::Target;
use crate::logs::lookup::LoggedLookup;
use crate::logs::message::Kind;

const ARGUMENTS: &str = "allow_spmd_sharding_propagation_to_parameters";
const RESULTS: &str = "allow_spmd_sharding_propagation_to_output";
const XLA_CACHES: &str = "jax_persistent_cache_enable_xla_caches";

/// Candidates for one side of a comparison, beyond the first few of each lookup.
const MAX_TRIES: usize = 12_000;
const FREE_TRIES: usize = 8;
/// Building options afresh costs as much as this many tries of other lists.
const COST_OF_BUILDING: usize = 10;
/// After that, something that the log does not show is in the options, and only one in so many
/// is still tried.
const MAX_FAILURES_IN_A_ROW: usize = 32;
const MAX_RESULTS: usize = 40;
/// For arguments and results alike, where the log does not list the arguments.
const MAX_UNLISTED: usize = 8;

/// Settings that a log does not show, tried one at a time once the defaults have failed.
const DEPARTURES: &[(&str, &str)] = &[
    ("jax_enable_pgle", "true"),
    ("jax_disable_most_optimizations", "true"),
    ("jax_use_shardy_partitioner", "true"),
    ("jax_use_shardy_partitioner", "false"),
    ("jax_compiler_enable_remat_pass", "false"),
    ("jax_optimization_level", "O0"),
    ("jax_optimization_level", "O1"),
    ("jax_optimization_level", "O2"),
    ("jax_optimization_level", "O3"),
    ("jax_memory_fitting_level", "O3"),
];

/// The settings that reach the options and that the log shows, for when no candidate matches.
pub fn logged(lookup: &LoggedLookup) -> ShownSettings {
    let short = |value: Option<&str>| Some(words::shorten(value?, 200));
    ShownSettings {
        directory: short(lookup.named_directory()),
        devices: short(lookup.value(Kind::Options)),
        profile_version: short(lookup.value(Kind::ProfileVersion)),
    }
}

#[derive(Default)]
pub struct Search {
    /// Options are found by their digest alone, but a miss may be for want of clues.
    found: HashMap<(String, Option<String>), Rc<CompileOptions>>,
    failed: HashMap<String, Vec<Option<Vec<i64>>>>,
    tries: usize,
    failures_in_a_row: usize,
}

impl Search {
    pub fn find(&mut self, lookup: &LoggedLookup, inputs: &Inputs) -> Option<Rc<CompileOptions>> {
        let target = Target::new(&lookup.entry(entry::OPTIONS)?.digest)?;
        // On GPU the devices are renumbered before hashing, so one digest has many sources.
        let devices = lookup.value(Kind::Options).map(str::to_owned);
        let identity = (target.0.to_owned(), devices);
        if let Some(known) = self.found.get(&identity) {
            return Some(known.clone());
        }
        let failures = self.failed.entry(target.0.to_owned()).or_default();
        let arguments = (failures.len() <= 2).then(|| lookup.open_shardings());
        let arguments = arguments.filter(|it| !failures.contains(it))?;
        self.failures_in_a_row += 1;
        let in_a_row = self.failures_in_a_row;
        if in_a_row > MAX_FAILURES_IN_A_ROW && !in_a_row.is_multiple_of(MAX_FAILURES_IN_A_ROW) {
            return None;
        }
        let allowed = FREE_TRIES + 2 * COST_OF_BUILDING + MAX_TRIES.saturating_sub(self.tries) / 2;
        let mut attempt = Attempt {
            target,
            lookup,
            directory: inputs.record.ending.directory.as_deref(),
            parts: &Parts::of(inputs),
            lists: lists(arguments.as_deref()),
            tries_left: allowed,
        };
        let options = attempt.run().map(Rc::new);
        self.tries += allowed - attempt.tries_left;
        match &options {
            Some(options) => {
                self.found.insert(identity, options.clone());
                self.failures_in_a_row = 0;
            }
            None => failures.push(arguments),
        }
        options
    }
}

/// For arguments and for results, whether the sharding of each is left open. Likeliest first.
fn lists(arguments: Option<&[i64]>) -> Vec<[Vec<i64>; 2]> {
    let Some(arguments) = arguments else {
        let all = iproduct!(1..=MAX_UNLISTED, 0..=MAX_UNLISTED, [1, 0]);
        let all = all.map(|(results, arguments, open)| [vec![open; arguments], vec![1; results]]);
        return all.collect();
    };
    // A training step returns about as many arrays as it takes.
    let near = arguments.len().saturating_sub(8).max(MAX_RESULTS + 1)..=arguments.len() + 4;
    let counts = (1..=4).chain(near).chain(5..=MAX_RESULTS).chain([0]);
    let results = iproduct!(counts, [1, 0]).map(|(count, open)| vec![open; count]);
    results.map(|it| [arguments.to_vec(), it]).collect()
}

struct Attempt<'a> {
    target: Target<'a>,
    lookup: &'a LoggedLookup,
    /// The cache directory that the process had open.
    directory: Option<&'a str>,
    parts: &'a Parts,
    lists: Vec<[Vec<i64>; 2]>,
    tries_left: usize,
}

impl Attempt<'_> {
    fn run(&mut self) -> Option<CompileOptions> {
        let parts = Some(self.parts).filter(|it| it.version.is_some())?;
        // A flag that XLA does not know came from libtpu's variable or from the command line.
        let given = parts.flags.iter().flat_map(|known| &known.value);
        let texts = given.map(|flag| flag.text.as_str());
        let mut known = texts.filter(|flag| apply_flags(&parts.schema, flag).1.is_empty());
        let flags = known.join(" ");
        let found = self.with(&flags, None, None);
        let found = found.or_else(|| (!flags.is_empty()).then(|| self.with("", None, None))?);
        self.lists.truncate(MAX_UNLISTED * 2);
        let found = found.or_else(|| self.with(&flags, None, Some("pgle profiled")));
        let mut departures = DEPARTURES.iter();
        found.or_else(|| departures.find_map(|&it| self.with(&flags, Some(it), None)))
    }

    fn with(
        &mut self,
        xla_flags: &str,
        departure: Option<(&str, &str)>,
        profile: Option<&str>,
    ) -> Option<CompileOptions> {
        self.tries_left = self.tries_left.checked_sub(2 * COST_OF_BUILDING)?;
        let (parts, schema) = (self.parts, &self.parts.schema);
        let config = |name: &str| match departure {
            Some((departing, value)) if departing == name => Some(value.to_owned()),
            _ => self.option(name),
        };
        let launch = Launch {
            jax: parts.rules.release,
            jaxlib: parts.jaxlib_release(),
            platform: parts.platform().unwrap_or("cpu"),
            xla_flags,
            config: &config,
        };
        let assumptions = Assumptions::of(&launch).ok()?;
        // Each comes as it is hashed and as it is given.
        let mut candidates = Vec::new();
        for operations in [usize::MAX, 0] {
            let mut options = assumptions.options(&self.shape(operations)?).ok()?;
            if let Some(profile) = profile {
                options.set(schema, "fdo_profile", Setting::Text(profile));
            }
            candidates.push((scrubbed(&options, parts), options));
        }
        let has_fields =
            [ARGUMENTS, RESULTS].map(|field| (field, candidates[0].1.has(schema, field)));
        let set_lists = |options: &mut CompileOptions, lists: &[Vec<i64>; 2]| {
            for ((field, _), list) in has_fields.iter().zip(lists).filter(|it| it.0.1) {
                options.set(schema, field, Setting::Integers(list));
            }
        };
        for lists in &self.lists {
            for (hashed, given) in &mut candidates {
                self.tries_left = self.tries_left.checked_sub(1)?;
                set_lists(hashed, lists);
                let bytes = match parts.original_form {
                    true => hashed_bytes(hashed, parts).ok()?,
                    false => hashed.to_bytes(),
                };
                if self.target.is_digest_of(bytes) {
                    set_lists(given, lists);
                    return Some(given.clone());
                }
            }
        }
        None
    }

    /// As the log shows it, or else as a config beside the log has it.
    fn option(&self, name: &str) -> Option<String> {
        let lookup = self.lookup;
        let directory = lookup.named_directory();
        let logged = match name {
            // With this logger on, a directory that reaches the options is always named.
            CACHE_DIR if lookup.says(Kind::Options) => return directory.map(Into::into),
            CACHE_DIR => directory.or(self.directory),
            XLA_CACHES if !lookup.says(Kind::KernelCache) => None,
            XLA_CACHES if lookup.says(Kind::AutotuneCache) => Some("all"),
            XLA_CACHES => Some("xla_gpu_kernel_cache_file"),
            "jax_xla_profile_version" => lookup.value(Kind::ProfileVersion),
            _ => None,
        };
        let configured = || self.parts.config.option(name, self.parts.rules.release);
        logged.map(Into::into).or_else(configured)
    }

    fn shape(&self, operations: usize) -> Option<ModuleShape> {
        let logged = self.lookup.message(Kind::Options);
        let replicas = logged.and_then(|it| it.limit.as_ref()?.parse().ok());
        let replicas = replicas.unwrap_or(1);
        let device_ids = self.lookup.devices().map_or(Some(vec![0]), |it| it.ids())?;
        Some(ModuleShape {
            operations,
            replicas,
            partitions: device_ids.len().checked_div(replicas)?,
            device_ids,
            propagate_to_arguments: vec![true],
            propagate_to_results: vec![true],
            ..ModuleShape::default()
        })
    }
}
