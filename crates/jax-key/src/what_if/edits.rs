//! Applies a user's edits to the config and the topology.

use std::rc::Rc;

use whymiss_release::Release;

use super::controls::{ARGV, COMPRESSION, CUSTOM_HOOK};
use crate::files::config::{Config, IgnoreCallbacks};
use crate::files::topology::Topology;
use crate::lookup::JaxLookup;
use crate::names::{LIBTPU_INIT_ARGS, REMOVE_PARTITIONER, XLA_FLAGS};
use crate::settings::{self, JaxOption};

/// Variables that choose or shape the devices, in ways that only the back end knows.
const DEVICE_VARIABLES: &[&str] = &[
    "CUDA_",
    "ROCR_",
    "HIP_",
    "NVIDIA_",
    "TPU_",
    "MEGASCALE_",
    "PJRT_",
];

/// The settings of the rerun.
pub struct Rerun {
    pub config: Config,
    pub topology: Option<Rc<Topology>>,
    pub doubts: Doubts,
    release: Release,
    pub idle_edits: Vec<IdleEdit>,
}

/// An edit that changes nothing.
pub enum IdleEdit {
    /// JAX does not read this variable.
    Unread(String),
    /// A variable, with the option that the program sets itself.
    SetInCode(String, &'static str),
    /// The number of devices in an edited topology, and the number that the settings ask for.
    DeviceCount([usize; 2]),
}

/// Why a part of the rerun cannot be known.
#[derive(Default)]
pub struct Doubts {
    pub program: Option<String>,
    pub devices: Option<String>,
    pub platform: Option<String>,
}

impl Rerun {
    /// `None` without a config to edit.
    pub fn of(original: &JaxLookup) -> Option<Self> {
        Some(Self {
            config: Config::clone(original.inputs.config.as_ref()?),
            topology: original.inputs.topology.clone(),
            doubts: Doubts::default(),
            release: original.parts.rules.release,
            idle_edits: Vec::new(),
        })
    }

    /// The options of JAX whose values are not the original's.
    pub fn changed_options(&self, original: &JaxLookup) -> Vec<JaxOption> {
        let before = &original.parts.config;
        let touched = self
            .config
            .options
            .iter()
            .filter(|(name, value)| before.options.get(*name) != Some(value));
        let options = touched.filter_map(|(name, _)| settings::find(name, self.release));
        options
            .filter(|it| before.value_of(it) != self.config.value_of(it))
            .collect()
    }

    pub fn set_variable(
        &mut self,
        name: &str,
        value: Option<&str>,
        before: &Config,
    ) -> Result<(), String> {
        let env = self.config.env.get_or_insert_default();
        match value {
            Some(value) => env.insert(name.to_owned(), value.to_owned()),
            None => env.remove(name),
        };
        if name == XLA_FLAGS {
            self.config.flags_assumption = None;
        }
        let option = settings::find(&name.to_lowercase(), self.release);
        match option.filter(|option| option.variable().as_deref() == Some(name)) {
            Some(option) if before.value_of(&option) != before.unless_set_in_code(&option) => {
                self.idle_edits
                    .push(IdleEdit::SetInCode(name.into(), option.name));
            }
            Some(option) => self.set_option(option.name, value)?,
            None if [XLA_FLAGS, LIBTPU_INIT_ARGS].contains(&name) => {}
            None if before.variable(name) == value => {}
            None => self.note_other_variable(name),
        }
        Ok(())
    }

    /// For a changed variable that holds neither flags nor an option.
    fn note_other_variable(&mut self, name: &str) {
        if DEVICE_VARIABLES.iter().any(|it| name.starts_with(it)) {
            self.doubt_devices(format!(
                "{name} can change the devices, so only a rerun can tell."
            ));
        } else if name == "PYTHONHASHSEED" {
            let doubt = "PYTHONHASHSEED changes the program if tracing walks a set, so only a \
                         rerun can tell.";
            self.doubts.program = Some(doubt.into());
        } else {
            self.idle_edits.push(IdleEdit::Unread(name.into()));
        }
    }

    pub fn set_option(&mut self, name: &str, text: Option<&str>) -> Result<(), String> {
        match name {
            COMPRESSION => self.config.compression = text.map(str::to_owned),
            CUSTOM_HOOK => self.config.custom_hook = Some(text.unwrap_or_default().to_owned()),
            ARGV => {
                let words = shlex::split(text.unwrap_or_default());
                self.config.argv = words.ok_or("a quote is not closed")?;
            }
            _ => return self.set_jax_option(name, text),
        }
        Ok(())
    }

    fn set_jax_option(&mut self, name: &str, text: Option<&str>) -> Result<(), String> {
        let release = self.release;
        let option =
            settings::find(name, release).ok_or(format!("JAX {release} has no such option"))?;
        let value = match text {
            Some(text) => Some(
                option
                    .normalise(text)
                    .ok_or(format!("JAX {release} refuses the value {text:?}"))?,
            ),
            None => option.default.map(str::to_owned),
        };
        if name == REMOVE_PARTITIONER {
            let is_on = value.as_deref() == Some("true");
            let mode = if is_on {
                IgnoreCallbacks::CustomPartitioning
            } else {
                IgnoreCallbacks::No
            };
            self.config.ignore_callbacks = Some(mode);
        }
        self.config.options.insert(name.to_owned(), value);
        Ok(())
    }

    /// Other devices may also give a program that is spread over them in another way.
    pub fn doubt_devices(&mut self, doubt: String) {
        if self
            .topology
            .as_ref()
            .is_none_or(|topology| topology.devices.len() > 1)
        {
            self.doubts.program = Some(doubt.clone());
        }
        self.doubts.devices = Some(doubt);
    }

    pub fn doubt_platform(&mut self, doubt: String) {
        self.doubts.program = Some(doubt.clone());
        self.doubts.devices = Some(doubt.clone());
        self.doubts.platform = Some(doubt);
    }
}
