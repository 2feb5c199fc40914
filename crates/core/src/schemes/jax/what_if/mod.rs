//! Predicts the lookup that a rerun with other settings would make.

mod controls;
mod devices;
mod edits;

use std::rc::Rc;

pub(super) use controls::controls;
use whymiss_report::{Edit, Problem, Source};

use self::edits::Rerun;
use super::detail::JaxLookup;
use super::files::record::{Record, RecordedEntry};
use super::parts::{
    INCLUDE_METADATA, Known, ORIGINAL_FORM, Part, REMOVE_PARTITIONER, SHARDY, value,
};
use super::settings::JaxOption;
use super::{Inputs, Parts, entry, inspect, options};
use crate::explain::causes::evidence;
use crate::model::Inspected;

const TOPOLOGY_FILE: &str = "topology.json";

pub(super) fn predict(original: &JaxLookup, edits: &[Edit]) -> Result<Inspected, Problem> {
    let mut rerun = Rerun::of(original, edits)?;
    devices::follow_settings(original, &mut rerun);
    let changed_options = rerun.changed_options(original);
    if let Some(option) = changed_options
        .iter()
        .find(|it| changes_lowering(it, original))
    {
        let name = option.name;
        rerun.doubts.program = Some(format!(
            "{name} can change the program, so only a rerun can tell."
        ));
    }
    let mut inputs = Inputs {
        config: Some(Rc::new(rerun.config.clone())),
        topology: rerun.topology.clone(),
        record: Record::default(),
        ..original.inputs.clone()
    };
    let parts = predicted_parts(original, &inputs, &rerun);
    inputs.record = surviving_record(original, &parts, &rerun);
    let mut inspected = inspect::with_parts(inputs, parts);
    let lookup = &mut inspected.lookup;
    lookup.verification = None;
    lookup.key_source = lookup.key_source.max(Source::Predicted);
    inspected
        .findings
        .retain(|it| it.id != evidence::INPUTS_MISSING.id);
    inspected
        .findings
        .extend(rerun.into_findings(&inspected.lookup));
    Ok(inspected)
}

/// The two options that only say what is stripped are applied to the module that we have.
fn changes_lowering(option: &JaxOption, original: &JaxLookup) -> bool {
    let has_kernels = original
        .parts
        .facts()
        .is_some_and(|facts| facts.kernels > 0);
    let effect = option.effect();
    match option.name {
        INCLUDE_METADATA => has_kernels,
        REMOVE_PARTITIONER | ORIGINAL_FORM => false,
        name if name.contains("_in_locations") => original.parts.reading.recipe.keep_locations,
        // Of the options that go into the compile options, only this one also acts on the program.
        SHARDY => effect.tracing,
        _ => effect
            .key
            .is_some_and(|key| key.entry == entry::COMPUTATION),
    }
}

fn predicted_parts(original: &JaxLookup, inputs: &Inputs, rerun: &Rerun) -> Parts {
    let before = &original.parts;
    let mut parts = Parts::of(inputs);
    parts.options = options::predict(original, &parts);
    if let Some(doubt) = &rerun.doubts.devices {
        parts.topology = Err(doubt.clone());
    }
    if let Some(doubt) = &rerun.doubts.platform {
        parts.backend = Err(doubt.clone());
    }
    if let Some(doubt) = &rerun.doubts.program {
        parts.module = Err(doubt.clone());
        parts.options = Err(doubt.clone());
    } else if parts.reading != before.reading {
        mark_predicted(&mut parts.module);
    }
    mark_if_changed(&mut parts.flags, &before.flags);
    mark_if_changed(&mut parts.options, &before.options);
    mark_if_changed(&mut parts.topology, &before.topology);
    mark_if_changed(&mut parts.backend, &before.backend);
    mark_if_changed(&mut parts.compression, &before.compression);
    mark_if_changed(&mut parts.custom_hook, &before.custom_hook);
    parts
}

fn mark_if_changed<T: PartialEq>(part: &mut Part<T>, before: &Part<T>) {
    if value(part) != value(before) {
        mark_predicted(part);
    }
}

fn mark_predicted<T>(part: &mut Part<T>) {
    if let Ok(Known { source, .. }) = part {
        *source = (*source).max(Source::Predicted);
    }
}

/// What JAX recorded still holds for the entries that the edits leave alone.
fn surviving_record(original: &JaxLookup, after: &Parts, rerun: &Rerun) -> Record {
    let before = &original.parts;
    let doubts = &rerun.doubts;
    let is_untouched = |name: &str| match name {
        entry::COMPUTATION => doubts.program.is_none() && before.reading == after.reading,
        entry::JAXLIB_VERSION => true,
        entry::BACKEND_VERSION | entry::THE_BACKEND => {
            value(&before.backend) == value(&after.backend) && doubts.platform.is_none()
        }
        entry::FLAGS => value(&before.flags) == value(&after.flags),
        entry::OPTIONS => match value(&before.options) {
            Some(options) => {
                value(&after.options) == Some(options)
                    && before.original_form == after.original_form
            }
            None => before.config == after.config && doubts.program.is_none(),
        },
        entry::ACCELERATOR | entry::DEVICES => {
            value(&before.topology) == value(&after.topology) && doubts.devices.is_none()
        }
        entry::COMPRESSION => value(&before.compression) == value(&after.compression),
        entry::CUSTOM_HOOK => value(&before.custom_hook) == value(&after.custom_hook),
        _ => before.config == after.config,
    };
    let keep = |recorded: &RecordedEntry| {
        let kept = Some(recorded).filter(|it| is_untouched(&it.name));
        RecordedEntry {
            name: recorded.name.clone(),
            digest: kept.and_then(|it| it.digest.clone()),
            bytes: kept.and_then(|it| it.bytes.clone()),
            cumulative: None,
        }
    };
    let record = &original.inputs.record;
    let entries = record
        .entries
        .iter()
        .filter(|_| before.original_form == after.original_form);
    Record {
        module: original.module().map(str::to_owned),
        rank: record.rank,
        entries: entries.map(keep).collect(),
        ..Record::default()
    }
}

fn refusal(file: &str, message: impl Into<String>) -> Problem {
    Problem {
        file: file.to_owned(),
        message: message.into(),
    }
}
