//! The topology of a rerun.

use std::rc::Rc;

use whymiss_xla_proto::{CpuDevice, CpuTopology, split_flags};

use super::edits::{IdleEdit, Rerun};
use crate::entry;
use crate::files::config::Config;
use crate::files::topology::Topology;
use crate::lookup::JaxLookup;
use crate::names::{HOST_DEVICE_COUNT, NUM_CPU_DEVICES, XLA_FLAGS};

/// Far more than any machine is given, and few enough to build on a keystroke.
const MAX_CPU_DEVICES: i32 = 1 << 14;

/// Takes the user's own text for `topology.json`.
pub fn edit(original: &JaxLookup, rerun: &mut Rerun, text: Option<&str>) -> Result<(), String> {
    let text = text.unwrap_or_default();
    let mut edited = super::topology_text::parse(text, original.inputs.topology.as_deref())?;
    if let Some(before) = &original.inputs.topology {
        if text == before.readable_json() {
            return Ok(());
        }
        if edited.cpu.is_some()
            && edited.cpu != before.cpu
            && edited.fingerprint == before.fingerprint
        {
            edited.fingerprint = None;
        }
        doubt_what_follows(before, &edited, rerun);
    }
    rerun.topology = Some(Rc::new(edited));
    Ok(())
}

fn doubt_what_follows(before: &Topology, edited: &Topology, rerun: &mut Rerun) {
    if before.backend.platform != edited.backend.platform {
        rerun.doubts.program = Some("Another platform lowers the program in its own way.".into());
    } else if before.devices.len() != edited.devices.len() {
        rerun.doubts.program =
            Some("A program for a different number of devices is another program.".into());
    }

    // Nothing shows which other ids the back end has, or to which processes they belong.
    let is_other_hardware = before.devices != edited.devices
        || before.process_count() != edited.process_count()
        || before.backend != edited.backend;
    let is_stale = match edited.fingerprint {
        Some(_) => {
            edited.fingerprint == before.fingerprint
                && (is_other_hardware || edited.serialized != before.serialized)
        }
        None => edited.serialized == before.serialized && is_other_hardware,
    };
    if edited.cpu.is_none() && edited.has_description && is_stale {
        let doubt = "The description and the fingerprint of these devices come from the back end, \
                     and cannot be derived.";
        rerun.doubts.devices = Some(doubt.into());
    }
}

/// Follows the flag and the options that choose the devices.
pub fn follow_settings(original: &JaxLookup, rerun: &mut Rerun) {
    let platform = original.parts.platform();
    for option in rerun.changed_options(original) {
        let name = option.name;
        let chooses_devices = option
            .effect()
            .key
            .is_some_and(|key| key.entry == entry::ACCELERATOR);
        let is_same_platform = platform.is_some()
            && name.starts_with("jax_platform")
            && rerun.config.value_of(&option).as_deref() == platform;
        if chooses_devices && name != NUM_CPU_DEVICES && !is_same_platform {
            rerun.doubt_platform(format!(
                "{name} chooses the devices, so only a rerun can tell."
            ));
        }
    }
    let limits = [&*original.parts.config, &rerun.config].map(Config::instruction_set_limit);
    if limits[0] != limits[1] && matches!(platform, None | Some("cpu")) {
        let doubt = "--xla_cpu_max_isa can take features out of the CPU's topology, so only a rerun can tell.";
        return rerun.doubt_devices(doubt.into());
    }
    let [before, after] =
        [&*original.parts.config, &rerun.config].map(|it| cpu_count(it, original));
    if before != after && matches!(platform, None | Some("cpu")) {
        match resized(rerun.topology.as_deref(), after) {
            Ok(topology) => {
                let [recorded, edited] = [&original.inputs.topology, &rerun.topology]
                    .map(|it| it.as_ref().map_or(0, |it| it.device_count()));
                let asked = topology.device_count();
                if ![recorded, asked].contains(&edited) {
                    rerun
                        .idle_edits
                        .push(IdleEdit::DeviceCount([edited, asked]));
                }
                rerun.topology = Some(Rc::new(topology));
            }
            Err(doubt) => rerun.doubt_devices(doubt.into()),
        }
    }
}

/// `None` if the flag's value is no number.
fn cpu_count(config: &Config, original: &JaxLookup) -> Option<i32> {
    let option = config.option(NUM_CPU_DEVICES, original.parts.rules.release);
    if let Some(count @ 0..) = option.and_then(|text| text.parse().ok()) {
        return Some(count);
    }
    let flags = split_flags(config.variable(XLA_FLAGS).unwrap_or_default())?;
    let last = flags
        .iter()
        .rev()
        .find_map(|flag| flag.strip_prefix(HOST_DEVICE_COUNT));
    last.map_or(Some(1), |rest| rest.strip_prefix('=')?.parse().ok())
}

fn resized(topology: Option<&Topology>, count: Option<i32>) -> Result<Topology, &'static str> {
    let topology = topology.ok_or("Needs topology.json.")?;
    let count = count.filter(|count| (1..=MAX_CPU_DEVICES).contains(count));
    let count = count.ok_or("That is not a usable number of CPU devices.")?;
    if topology.devices.len() > 1 || topology.process_count() > 1 {
        return Err(
            "The program uses several devices, and may be built from however many there are.",
        );
    }
    if topology
        .devices
        .iter()
        .any(|device| device.id >= count.into())
    {
        return Err("The program's device would not exist.");
    }
    if !topology.has_description {
        return Ok(topology.clone());
    }
    let unknown = "The new fingerprint needs the CPU's features, which this topology.json lacks.";
    let cpu = topology.cpu.clone().ok_or(unknown)?;
    let device = |id| CpuDevice {
        id,
        process_index: 0,
        local_id: id,
    };
    Ok(Topology {
        cpu: Some(CpuTopology {
            devices: (0..count).map(device).collect(),
            ..cpu
        }),
        serialized: None,
        fingerprint: None,
        ..topology.clone()
    })
}
