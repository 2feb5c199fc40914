//! The topology of a rerun.

use std::rc::Rc;

use whymiss_xla_proto::{CpuDevice, split_flags};

use super::edits::{IdleEdit, Rerun};
use crate::entry;
use crate::files::config::Config;
use crate::files::topology::Topology;
use crate::names::{HOST_DEVICE_COUNT, NUM_CPU_DEVICES, XLA_FLAGS};

/// Far more than any machine is given, and few enough to build on a keystroke.
const MAX_CPU_DEVICES: i32 = 1 << 14;

impl Rerun<'_> {
    /// Takes the user's own text for `topology.json`.
    pub fn set_topology(&mut self, text: &str) -> Result<(), String> {
        let before = self.original.inputs.topology.as_deref();
        let mut edited = super::topology_text::parse(text, before)?;
        if let Some(before) = before {
            if text == before.readable_json() {
                return Ok(());
            }
            let is_other_cpu = edited.cpu.is_some() && edited.cpu != before.cpu;
            if is_other_cpu && edited.fingerprint == before.fingerprint {
                edited.fingerprint = None;
            }
            self.doubt_what_follows(before, &edited);
        }
        self.topology = Some(Rc::new(edited));
        Ok(())
    }

    fn doubt_what_follows(&mut self, before: &Topology, edited: &Topology) {
        if before.backend.platform != edited.backend.platform {
            self.doubt_program("Another platform lowers the program in its own way.");
        } else if before.devices.len() != edited.devices.len() {
            self.doubt_program("A program for a different number of devices is another program.");
        }
        // Nothing shows which other ids the back end has, or to which processes they belong.
        let is_other_hardware = before.devices != edited.devices
            || before.process_count() != edited.process_count()
            || before.backend != edited.backend;
        let is_redescribed = edited.serialized != before.serialized;
        let is_stale = match edited.fingerprint {
            Some(it) => Some(it) == before.fingerprint && (is_other_hardware || is_redescribed),
            None => is_other_hardware && !is_redescribed,
        };
        if edited.cpu.is_none() && edited.has_description && is_stale {
            let doubt = "The description and the fingerprint of these devices come from the back \
                         end, and cannot be derived.";
            self.doubts.devices = Some(doubt.into());
        }
    }

    /// Follows the flag and the options that choose the devices.
    pub fn follow_device_settings(&mut self) {
        let (before, platform) = (&self.original.parts, self.original.parts.platform());
        for option in self.changed_options() {
            let name = option.name;
            let is_same_platform = platform.is_some()
                && name.starts_with("jax_platform")
                && self.config.value_of(&option).as_deref() == platform;
            let chooses_devices = option.effect().reaches(entry::ACCELERATOR);
            if chooses_devices && name != NUM_CPU_DEVICES && !is_same_platform {
                let doubt = format!("{name} chooses the devices, so only a rerun can tell.");
                self.doubt_program(&doubt);
                self.doubts.devices = Some(doubt.clone());
                self.doubts.platform = Some(doubt);
            }
        }
        if !before.may_be_on_cpu() {
            return;
        }
        let count = self.cpu_count(&self.config);
        if before.config.instruction_set_limit() != self.config.instruction_set_limit() {
            let doubt = "--xla_cpu_max_isa can take features out of the CPU's topology";
            self.doubt_devices(&format!("{doubt}, so only a rerun can tell."));
        } else if count != self.cpu_count(&before.config)
            && let Err(doubt) = self.resize(count)
        {
            self.doubt_devices(doubt);
        }
    }

    /// `None` if the flag's value is no number.
    fn cpu_count(&self, config: &Config) -> Option<i32> {
        let option = config.option(NUM_CPU_DEVICES, self.release);
        if let Some(count @ 0..) = option.and_then(|text| text.parse().ok()) {
            return Some(count);
        }
        let flags = split_flags(config.variable(XLA_FLAGS).unwrap_or_default())?;
        let mut flags = flags.iter().rev();
        let last = flags.find_map(|flag| flag.strip_prefix(HOST_DEVICE_COUNT));
        last.map_or(Some(1), |rest| rest.strip_prefix('=')?.parse().ok())
    }

    fn resize(&mut self, count: Option<i32>) -> Result<(), &'static str> {
        let topology = self.topology.as_mut().ok_or("Needs topology.json.")?;
        let count = count.filter(|count| (1..=MAX_CPU_DEVICES).contains(count));
        let count = count.ok_or("That is not a usable number of CPU devices.")?;
        if topology.devices.len() > 1 || topology.process_count() > 1 {
            Err("The program uses several devices, and may be built from however many there are.")?;
        }
        if topology.devices.iter().any(|it| it.id >= count.into()) {
            return Err("The program's device would not exist.");
        }
        let edited = topology.device_count();
        if topology.has_description {
            let topology = Rc::make_mut(topology);
            let unknown =
                "The new fingerprint needs the CPU's features, which this topology.json lacks.";
            let device = |id| CpuDevice {
                id,
                process_index: 0,
                local_id: id,
            };
            topology.cpu.as_mut().ok_or(unknown)?.devices = (0..count).map(device).collect();
            (topology.serialized, topology.fingerprint) = (None, None);
        }
        let (recorded, asked) = (&self.original.inputs.topology, topology.device_count());
        if ![recorded.as_ref().map_or(0, |it| it.device_count()), asked].contains(&edited) {
            self.idle_edits.push(IdleEdit::DeviceCount([edited, asked]));
        }
        Ok(())
    }
}
