//! Takes each part of a key from the files, else from a log, else from defaults.

use std::rc::Rc;

use whymiss_jax_program::{Mosaic, Pointers, Recipe};
use whymiss_release::Version;
use whymiss_report::Source;
use whymiss_xla_proto::Schema;

use crate::compression::{self, ZLIB};
use crate::files::config::{Config, IgnoreCallbacks};
use crate::files::module::{HashedModule, Reading};
use crate::flags::{GivenFlag, Origin};
use crate::inputs::Inputs;
use crate::names::{INCLUDE_METADATA, ORIGINAL_FORM, REMOVE_PARTITIONER};
use crate::parts::{Known, Part, Parts};
use crate::rules::{Rule, Rules};
use crate::{contradiction, entry, launch};

const NEEDS_CONFIG: &str = "Needs config.json.";
const NEEDS_TOPOLOGY: &str = "Needs topology.json.";

impl Parts {
    pub fn of(inputs: &Inputs) -> Self {
        let config = inputs.config.clone().unwrap_or_default();
        let recovered = inputs.recovered.clone().unwrap_or_default();
        // Without a config nothing is assumed: there is too little to build on.
        let assume = |text: &str| inputs.config.is_some().then(|| text.to_owned());
        let jaxlib = best_of(
            [
                config.jaxlib_version.clone(),
                recovered.jaxlib_version.clone(),
                config.jax_version.clone(),
            ],
            NEEDS_CONFIG,
        );
        let jaxlib_version = jaxlib.as_ref().ok().map(|known| known.value.clone());
        let jaxlib_release = jaxlib_version.as_ref().map(Version::release);
        let version = config.jax_version.clone().or(jaxlib_version);
        let rules = rules_for(inputs, version.as_ref());
        let reading = Reading {
            jaxlib: jaxlib_release,
            recipe: recipe(&config, rules),
        };
        let backend = inputs.topology.as_ref().map(|it| it.backend.clone());
        let logged_flags = recovered.flags.as_ref().map(|texts| {
            texts
                .iter()
                .map(|text| GivenFlag::new(text, Origin::Log))
                .collect()
        });
        let given_flags = config.flags();
        let options = inputs.options.as_ref().map(|file| file.0.clone());
        let mut parts = Self {
            original_form: uses_original_form(inputs, &config, rules),
            schema: Schema::of(jaxlib_release.unwrap_or(rules.release)),
            module: module(inputs, reading),
            backend: best_of([backend, recovered.backend.clone(), None], NEEDS_TOPOLOGY),
            flags: best_of(
                [
                    (config.env.is_some() && config.flags_assumption.is_none())
                        .then(|| given_flags.clone()),
                    logged_flags,
                    inputs.config.is_some().then_some(given_flags),
                ],
                NEEDS_CONFIG,
            ),
            options: best_of(
                [options, inputs.logged_options.found.clone(), None],
                "Needs compile_options.pb.",
            ),
            topology: best_of([inputs.topology.clone(), None, None], NEEDS_TOPOLOGY),
            compression: best_of(
                [
                    config.compression.clone(),
                    recovered.compression.clone(),
                    assume(compression::decided_by_python(&config, rules).unwrap_or(ZLIB)),
                ],
                NEEDS_CONFIG,
            ),
            custom_hook: best_of(
                [
                    config.custom_hook.clone(),
                    recovered.custom_hook.clone(),
                    assume(""),
                ],
                NEEDS_CONFIG,
            ),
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
        if parts.options.is_err()
            && parts.contradiction.is_none()
            && let Some(assumed) = launch::assume(&parts, inputs.record.rank)
        {
            parts.options = assumed;
        }
        parts
    }
}

/// The first there is of what was given, what was recovered from a log, and what can be assumed.
fn best_of<T>(candidates: [Option<T>; 3], otherwise: &str) -> Part<T> {
    let sources = [Source::Recomputed, Source::Logged, Source::Assumed];
    let mut known = candidates.into_iter().zip(sources);
    let best = known.find_map(|(value, source)| {
        Some(Known {
            value: value?,
            source,
        })
    });
    best.ok_or_else(|| otherwise.to_owned())
}

/// `jax` is never older than `jaxlib`, and the entries that JAX recorded narrow its release down.
fn rules_for(inputs: &Inputs, version: Option<&Version>) -> Rules {
    let is_given = inputs
        .config
        .as_ref()
        .is_some_and(|config| config.jax_version.is_some());
    let recorded = inputs.record.names();
    let is_exact = |rules: &Rules| {
        [false, true]
            .iter()
            .any(|&form| rules.entries(form) == recorded)
    };
    let is_possible = |rules: &Rules| {
        let has_all = |names: Vec<&str>| recorded.iter().all(|name| names.contains(name));
        has_all(rules.entries(false)) || has_all(rules.entries(true))
    };
    match version.map(|version| Rules::of(version.release())) {
        Some(rules) if is_given || is_possible(&rules) => rules,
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
    if !rules.has(Rule::HasOriginalForm) || has(entry::ACCELERATOR) {
        return false;
    }
    has(entry::DEVICES) || config.is_on(ORIGINAL_FORM, rules.release)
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
    let value = file.hashed(reading).map_err(|error| match reading.jaxlib {
        Some(jaxlib) => {
            format!("The bytecode cannot be read as jaxlib {jaxlib} writes it: {error}.")
        }
        None => format!("The bytecode cannot be read: {error}."),
    })?;
    let source = if reading.jaxlib.is_some() {
        Source::Recomputed
    } else {
        Source::Assumed
    };
    Ok(Known { value, source })
}
