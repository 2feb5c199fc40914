//! What follows from knowing how JAX builds its options: assumed ones, predicted ones, and origins.

use std::rc::Rc;

use whymiss_jax_options::{self as jax_options, Launch, ModuleShape, Origin};
use whymiss_jax_program::Parameter;
use whymiss_report::Source;
use whymiss_xla_proto::{DeviceAssignment, Field};

use crate::entry::KeyEntry;
use crate::names::XLA_FLAGS;
use crate::parts::{Options, Part, Parts, known, value};

/// The options that JAX would build for this module. `None` if there is too little to build on.
pub fn assume(parts: &Parts, rank: Option<u32>) -> Option<Part<Options>> {
    parts.version.as_ref().and(parts.config.env.as_ref())?;
    let shape = shape(parts, rank)?;
    let options = with_launch(parts, |launch| jax_options::assumed(launch, &shape));
    Some(match options {
        Ok(options) => known(Rc::new(options), Source::Assumed),
        Err(reason) => Err(format!("Needs compile_options.pb, since {reason}.")),
    })
}

/// The options of a rerun, from the parts of both runs and the recorded run's entry.
pub fn predict(
    [before, after]: [&Parts; 2],
    entry: Option<&KeyEntry>,
    rank: Option<u32>,
) -> Part<Options> {
    let recorded = before.options.as_ref()?;
    let source = match entry.filter(|it| it.content.is_some()).map(|it| it.source) {
        Some(source) if !matches!(source, Source::Captured | Source::Unknown) => source,
        _ => return Err("The options of the recorded run could not be reproduced.".into()),
    };
    let shape = shape(before, rank);
    let predicted = with_launch(before, |old| {
        with_launch(after, |new| {
            jax_options::predict(recorded, old, new, shape.as_ref())
        })
    });
    let mut predicted = predicted.map_err(|reason| format!("Cannot be predicted: {reason}."))?;
    let moved = device_ids(after).filter(|ids| Some(ids) != device_ids(before).as_ref());
    let grid = moved.zip(predicted.device_assignment());
    if let Some(grid) = grid.and_then(|(ids, old)| DeviceAssignment::new(ids, old.partitions())) {
        predicted.set_device_assignment(&grid);
    }
    known(Rc::new(predicted), source)
}

/// Who set a field, in a few words.
pub fn origin(field: &Field, parts: &Parts) -> Option<String> {
    if crate::options::is_override(&field.path) {
        return Some("compiler_options".into());
    }
    Some(match origin_of(&field.name, parts)? {
        Origin::Flag(flag) => flag,
        Origin::JaxOption(name) => name.into(),
        Origin::Module => "the program".into(),
        Origin::Devices => "the program's devices".into(),
    })
}

pub fn origin_of(field_name: &str, parts: &Parts) -> Option<Origin> {
    with_launch(parts, |launch| jax_options::origin_of(field_name, launch))
}

fn with_launch<T>(parts: &Parts, work: impl FnOnce(&Launch) -> T) -> T {
    work(&Launch {
        jax: parts.rules.release,
        jaxlib: parts.jaxlib_release(),
        platform: parts.platform().unwrap_or("cpu"),
        xla_flags: parts.config.variable(XLA_FLAGS).unwrap_or_default(),
        config: &|name| parts.option(name),
    })
}

fn shape(parts: &Parts, rank: Option<u32>) -> Option<ModuleShape> {
    let facts = parts.facts()?;
    let [replicas, partitions] =
        [facts.replicas, facts.partitions].map(|it| it.unwrap_or(1) as usize);
    let mut device_ids = device_ids(parts)?;
    // A topology that was written by hand may list devices that the program leaves idle.
    device_ids.truncate(replicas.saturating_mul(partitions));
    let is_free = |it: &Parameter| !it.is_token && it.sharding.as_ref().is_none_or(|it| it.is_open);
    let name = value(&parts.module)?.name.as_deref();
    Some(ModuleShape {
        replicas,
        partitions,
        device_ids,
        propagate_to_arguments: facts.arguments.iter().map(is_free).collect(),
        propagate_to_results: facts.results.iter().map(is_free).collect(),
        operations: facts.operations,
        is_pmap: name.is_some_and(|name| name.starts_with("pmap_")),
        shardy: facts.uses_shardy.then_some(true),
        process_index: rank.unwrap_or(0) as usize,
    })
}

fn device_ids(parts: &Parts) -> Option<Vec<i64>> {
    value(&parts.topology).map(|it| it.devices.iter().map(|device| device.id).collect())
}
