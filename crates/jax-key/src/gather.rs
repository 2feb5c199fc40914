//! Takes each part of a key from the files, else from a log, else from defaults.

use std::rc::Rc;

use whymiss_jax_program::{Mosaic, Pointers, Recipe};
use whymiss_release::Version;
use whymiss_report::Source;
use whymiss_xla_proto::Schema;

use crate::compression::{self, ZLIB};
use crate::files::config::{Config, IgnoreCallbacks};
use crate::files::module::{HashedModule, Reading};
use crate::files::record::Recorded;
use crate::flags::{GivenFlag, Origin};
use crate::inputs::{Inputs, Recovered};
use crate::names::{INCLUDE_METADATA, ORIGINAL_FORM, REMOVE_PARTITIONER, TOPOLOGY_FILE};
use crate::parts::{Part, Parts, known, value};
use crate::rules::{Rule, Rules};
use crate::{contradiction, entry, launch};

const CONFIG: &str = "config.json";
const OPTIONS: &str = "compile_options.pb";

impl Parts {
    pub fn of(inputs: &Inputs) -> Self {
        let config = inputs.config.clone().unwrap_or_default();
        let log = inputs.recovered.clone().unwrap_or_default();
        let as_jax = config.jax_version.clone();
        let jaxlib = best_of(&config.jaxlib_version, &log.jaxlib_version, as_jax, CONFIG);
        let version = config.jax_version.as_ref().or(value(&jaxlib)).cloned();
        let rules = rules_for(&inputs.record, &config, version.as_ref());
        let reading = Reading {
            jaxlib: value(&jaxlib).map(Version::release),
            recipe: recipe(&config, rules),
        };
        // Without a config nothing is assumed: there is too little to build on.
        let assume = |text: &str| inputs.config.is_some().then(|| text.to_owned());
        let compression = assume(compression::decided_by_python(&config, rules).unwrap_or(ZLIB));
        let backend = inputs.topology.as_ref().map(|it| it.backend.clone());
        let options = inputs.options.as_ref().map(|file| file.0.clone());
        let mut parts = Self {
            original_form: uses_original_form(inputs, &config, rules),
            schema: Schema::of(reading.jaxlib.unwrap_or(rules.release)),
            module: module(inputs, reading),
            backend: best_of(&backend, &log.backend, None, TOPOLOGY_FILE),
            flags: flags(inputs.config.as_deref(), &log),
            options: best_of(&options, &inputs.logged_options.found, None, OPTIONS),
            topology: best_of(&inputs.topology, &None, None, TOPOLOGY_FILE),
            compression: best_of(&config.compression, &log.compression, compression, CONFIG),
            custom_hook: best_of(&config.custom_hook, &log.custom_hook, assume(""), CONFIG),
            config,
            version,
            rules,
            reading,
            jaxlib,
            contradiction: None,
        };
        // What JAX recorded is a better judge.
        if !inputs.record.has_digests() {
            contradiction::remove_from(&mut parts);
        }
        if parts.options.is_err() && parts.contradiction.is_none() {
            parts.options = launch::assume(&parts, inputs.record.rank).unwrap_or(parts.options);
        }
        parts
    }
}

/// `logged` is what was recovered from a log, and `file` would give the part.
fn best_of<T: Clone>(
    given: &Option<T>,
    logged: &Option<T>,
    assumed: Option<T>,
    file: &str,
) -> Part<T> {
    match (given, logged, assumed) {
        (Some(value), ..) => known(value.clone(), Source::Recomputed),
        (_, Some(value), _) => known(value.clone(), Source::Logged),
        (.., Some(value)) => known(value, Source::Assumed),
        _ => Err(format!("Needs {file}.")),
    }
}

fn flags(config: Option<&Config>, log: &Recovered) -> Part<Vec<GivenFlag>> {
    let certain = config.filter(|it| it.env.is_some() && it.flags_assumption.is_none());
    let [given, assumed] = [certain, config].map(|it| it.map(Config::flags));
    let from_log = |text: &String| GivenFlag::new(text, Origin::Log);
    let logged = log.flags.as_ref();
    let logged = logged.map(|texts| texts.iter().map(from_log).collect());
    best_of(&given, &logged, assumed, CONFIG)
}

/// `jax` is never older than `jaxlib`, and the entries that JAX recorded narrow its release down.
fn rules_for(record: &Recorded, config: &Config, version: Option<&Version>) -> Rules {
    let recorded = record.names();
    let forms = |rules: &Rules| [false, true].map(|original| rules.entries(original));
    let is_exact = |rules: &Rules| forms(rules).contains(&recorded);
    let has_all = |names: &Vec<&str>| recorded.iter().all(|name| names.contains(name));
    let is_possible = |rules: &Rules| forms(rules).iter().any(has_all);
    match version.map(|version| Rules::of(version.release())) {
        Some(rules) if config.jax_version.is_some() || is_possible(&rules) => rules,
        Some(rules) => {
            let mut later = Rules::all().filter(|it| it.release > rules.release);
            later.find(is_possible).unwrap_or(rules)
        }
        None if recorded.is_empty() => Rules::newest(),
        None => Rules::all()
            .rfind(is_exact)
            .or(Rules::all().rfind(is_possible))
            .unwrap_or(Rules::newest()),
    }
}

fn uses_original_form(inputs: &Inputs, config: &Config, rules: Rules) -> bool {
    let has = |name| inputs.record.entry(name).is_some();
    let is_possible = rules.has(Rule::HasOriginalForm) && !has(entry::ACCELERATOR);
    is_possible && (has(entry::DEVICES) || config.is_on(ORIGINAL_FORM, rules.release))
}

fn recipe(config: &Config, rules: Rules) -> Recipe {
    let keep_locations = config.is_on(INCLUDE_METADATA, rules.release);
    let pointers = match config.ignore_callbacks {
        _ if !rules.has(Rule::CanRemovePartitioner) => Pointers::Kept,
        Some(IgnoreCallbacks::All) => Pointers::AllRemoved,
        Some(IgnoreCallbacks::CustomPartitioning) => Pointers::PartitionerRemoved,
        None if config.is_on(REMOVE_PARTITIONER, rules.release) => Pointers::PartitionerRemoved,
        Some(IgnoreCallbacks::No) | None => Pointers::Kept,
    };
    let mosaic = if keep_locations || !rules.has(Rule::StripsMosaic) {
        Mosaic::Untouched
    } else if rules.has(Rule::DropsMosaicLocations) {
        Mosaic::BodyStrippedOrLocationsDropped
    } else {
        Mosaic::BodyStripped
    };
    Recipe {
        keep_locations,
        pointers,
        mosaic,
    }
}

fn module(inputs: &Inputs, reading: Reading) -> Part<Rc<HashedModule>> {
    let file = inputs.module.as_ref().ok_or("Needs module.mlirbc.")?;
    let (manner, source) = match reading.jaxlib {
        Some(jaxlib) => (format!(" as jaxlib {jaxlib} writes it"), Source::Recomputed),
        None => (String::new(), Source::Assumed),
    };
    let fault = |error| format!("The bytecode cannot be read{manner}: {error}.");
    known(file.hashed(reading).map_err(fault)?, source)
}
