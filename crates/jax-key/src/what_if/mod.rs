//! Predicts the lookup that a rerun with other settings would make.

mod controls;
mod devices;
mod edits;
mod topology_text;

use std::rc::Rc;

use whymiss_report::{Edit, Problem, Setting, Source};

pub use self::controls::controls;
pub use self::edits::IdleEdit;
use self::edits::{Doubts, Rerun};
use crate::entry::{self, KeyEntry};
use crate::files::record::Recorded;
use crate::inputs::Inputs;
use crate::launch;
use crate::lookup::JaxLookup;
use crate::names::{
    CACHE_DIR, ENABLE_CACHE, INCLUDE_METADATA, ORIGINAL_FORM, REMOVE_PARTITIONER, SHARDY,
    TOPOLOGY_FILE,
};
use crate::parts::{Known, Part, Parts, value};
use crate::settings::JaxOption;

/// A rerun before it is hashed.
pub struct Prediction {
    pub inputs: Inputs,
    pub parts: Parts,
    pub idle_edits: Vec<IdleEdit>,
    /// The option with which the edits turn the cache off.
    pub turned_off_by: Option<&'static str>,
}

pub fn predict(original: &JaxLookup, edits: &[Edit]) -> Result<Prediction, Problem> {
    let refusal = |file: &str, message| Problem {
        file: file.to_owned(),
        message,
    };
    let needed = "the run's config.json or a dump of its environment is needed";
    let mut rerun = Rerun::of(original).ok_or_else(|| refusal("what-if", needed.into()))?;
    for Edit { setting, value } in edits {
        let value = value.as_deref();
        let result = match setting {
            Setting::Variable(name) => rerun.set_variable(name, value),
            Setting::Option(name) => rerun.set_option(name, value),
            Setting::Document(name) if name == TOPOLOGY_FILE => {
                rerun.set_topology(value.unwrap_or_default())
            }
            Setting::Document(_) => Err("there is no such file to edit".into()),
        };
        result.map_err(|message| refusal(setting.name(), message))?;
    }
    rerun.follow_device_settings();
    let changed = rerun.changed_options();
    if let Some(JaxOption { name, .. }) = changed.iter().find(|it| changes_lowering(it, original)) {
        let doubt = format!("{name} can change the program, so only a rerun can tell.");
        rerun.doubt_program(&doubt);
    }
    let is_off = |it: &&JaxOption| match (it.name, rerun.config.value_of(it).as_deref()) {
        (ENABLE_CACHE, value) => value == Some("false"),
        (CACHE_DIR, value) => value.is_none_or(str::is_empty),
        _ => false,
    };
    let turned_off_by = changed.iter().find(is_off).map(|it| it.name);
    let mut inputs = Inputs {
        config: Some(Rc::new(rerun.config.clone())),
        topology: rerun.topology.clone(),
        record: Recorded::default(),
        ..original.inputs.clone()
    };
    let parts = predicted_parts(original, &inputs, &rerun.doubts);
    inputs.record = surviving_record(original, &parts, &rerun.doubts);
    Ok(Prediction {
        inputs,
        parts,
        idle_edits: rerun.idle_edits,
        turned_off_by,
    })
}

/// The two options that only say what is stripped are applied to the module that we have.
fn changes_lowering(option: &JaxOption, original: &JaxLookup) -> bool {
    match option.name {
        INCLUDE_METADATA => original.parts.facts().is_some_and(|it| it.kernels > 0),
        REMOVE_PARTITIONER | ORIGINAL_FORM => false,
        name if name.contains("_in_locations") => original.parts.reading.recipe.keep_locations,
        // Of the options that go into the compile options, only this one also acts on the program.
        SHARDY => option.effect().tracing,
        _ => option.effect().reaches(entry::COMPUTATION),
    }
}

fn predicted_parts(original: &JaxLookup, inputs: &Inputs, doubts: &Doubts) -> Parts {
    let before = &original.parts;
    let mut parts = Parts::of(inputs);
    let (options, rank) = (original.entry(entry::OPTIONS), original.inputs.record.rank);
    parts.options = launch::predict([before, &parts], options, rank);
    if let Some(doubt) = &doubts.devices {
        parts.topology = Err(doubt.clone());
    }
    if let Some(doubt) = &doubts.platform {
        parts.backend = Err(doubt.clone());
    }
    if let Some(doubt) = &doubts.program {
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
fn surviving_record(original: &JaxLookup, after: &Parts, doubts: &Doubts) -> Recorded {
    let before = &original.parts;
    let is_same_form = before.original_form == after.original_form;
    let is_untouched = |name: &str| match name {
        entry::COMPUTATION => doubts.program.is_none() && before.reading == after.reading,
        entry::JAXLIB_VERSION => true,
        entry::BACKEND_VERSION | entry::THE_BACKEND => {
            value(&before.backend) == value(&after.backend) && doubts.platform.is_none()
        }
        entry::FLAGS => value(&before.flags) == value(&after.flags),
        entry::OPTIONS if before.options.is_ok() => value(&before.options) == value(&after.options),
        entry::OPTIONS => before.config == after.config && doubts.program.is_none(),
        entry::ACCELERATOR | entry::DEVICES => {
            value(&before.topology) == value(&after.topology) && doubts.devices.is_none()
        }
        entry::COMPRESSION => value(&before.compression) == value(&after.compression),
        entry::CUSTOM_HOOK => value(&before.custom_hook) == value(&after.custom_hook),
        _ => before.config == after.config,
    };
    let keep = |recorded: &KeyEntry| {
        let kept = Some(recorded).filter(|it| is_untouched(&it.name));
        KeyEntry {
            name: recorded.name.clone(),
            digest: kept.and_then(|it| it.digest.clone()),
            content: kept.and_then(|it| it.content.clone()),
            ..KeyEntry::default()
        }
    };
    let record = &original.inputs.record;
    let entries = record.entries.iter().filter(|_| is_same_form);
    Recorded {
        module: original.module().map(str::to_owned),
        rank: record.rank,
        entries: entries.map(keep).collect(),
        ..Recorded::default()
    }
}
