//! Applies a user's edits to the config and the topology.

use std::rc::Rc;

use lazy_regex::regex_is_match;
use whymiss_release::Release;

use super::controls::ARGV;
use crate::entry::{COMPRESSION, CUSTOM_HOOK};
use crate::files::config::{Config, IgnoreCallbacks};
use crate::files::topology::Topology;
use crate::lookup::JaxLookup;
use crate::names::{LIBTPU_INIT_ARGS, REMOVE_PARTITIONER, XLA_FLAGS};
use crate::settings::{self, JaxOption};

/// The settings of the rerun.
pub struct Rerun<'a> {
    pub original: &'a JaxLookup,
    pub release: Release,
    pub config: Config,
    pub topology: Option<Rc<Topology>>,
    pub doubts: Doubts,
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

impl<'a> Rerun<'a> {
    /// `None` without a config to edit.
    pub fn of(original: &'a JaxLookup) -> Option<Self> {
        Some(Self {
            original,
            release: original.parts.rules.release,
            config: Config::clone(original.inputs.config.as_ref()?),
            topology: original.inputs.topology.clone(),
            doubts: Doubts::default(),
            idle_edits: Vec::new(),
        })
    }

    /// The options of JAX whose values are not the original's.
    pub fn changed_options(&self) -> Vec<JaxOption> {
        let (before, after) = (&self.original.parts.config, &self.config);
        let options = after.options.iter();
        let touched = options.filter(|(name, value)| before.options.get(*name) != Some(value));
        let known = touched.filter_map(|(name, _)| settings::find(name, self.release));
        Vec::from_iter(known.filter(|it| before.value_of(it) != after.value_of(it)))
    }

    pub fn set_variable(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let before = &self.original.parts.config;
        let env = self.config.env.get_or_insert_default();
        match value {
            Some(value) => env.insert(name.to_owned(), value.to_owned()),
            None => env.remove(name),
        };
        let option = settings::find(&name.to_lowercase(), self.release);
        match option.filter(|option| option.variable().as_deref() == Some(name)) {
            Some(option) if before.value_of(&option) != before.unless_set_in_code(&option) => {
                let idle = IdleEdit::SetInCode(name.into(), option.name);
                self.idle_edits.push(idle);
            }
            Some(option) => self.set_jax_option(option.name, value)?,
            None if name == XLA_FLAGS => self.config.flags_assumption = None,
            None if name == LIBTPU_INIT_ARGS || before.variable(name) == value => {}
            // These choose or shape the devices, in ways that only the back end knows.
            None if regex_is_match!("^(CUDA|ROCR|HIP|NVIDIA|TPU|MEGASCALE|PJRT)_", name) => {
                let doubt = format!("{name} can change the devices, so only a rerun can tell.");
                self.doubt_devices(&doubt);
            }
            None if name == "PYTHONHASHSEED" => self.doubt_program(
                "PYTHONHASHSEED changes the program if tracing walks a set, so only a rerun can \
                 tell.",
            ),
            None => self.idle_edits.push(IdleEdit::Unread(name.into())),
        }
        Ok(())
    }

    pub fn set_option(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let text = value.unwrap_or_default();
        match name {
            COMPRESSION => self.config.compression = value.map(str::to_owned),
            CUSTOM_HOOK => self.config.custom_hook = Some(text.to_owned()),
            ARGV => self.config.argv = shlex::split(text).ok_or("a quote is not closed")?,
            _ => self.set_jax_option(name, value)?,
        }
        Ok(())
    }

    fn set_jax_option(&mut self, name: &str, text: Option<&str>) -> Result<(), String> {
        let jax = self.release;
        let option = settings::find(name, jax).ok_or(format!("JAX {jax} has no such option"))?;
        let refusal = |text| format!("JAX {jax} refuses the value {text:?}");
        let given = text.map(|text| option.normalise(text).ok_or_else(|| refusal(text)));
        let value = given.transpose()?.or(option.default.map(str::to_owned));
        if name == REMOVE_PARTITIONER {
            self.config.ignore_callbacks = Some(match value.as_deref() {
                Some("true") => IgnoreCallbacks::CustomPartitioning,
                _ => IgnoreCallbacks::No,
            });
        }
        self.config.options.insert(name.to_owned(), value);
        Ok(())
    }

    pub fn doubt_program(&mut self, doubt: &str) {
        self.doubts.program = Some(doubt.into());
    }

    /// Other devices may also give a program that is spread over them in another way.
    pub fn doubt_devices(&mut self, doubt: &str) {
        if self.topology.as_ref().is_none_or(|it| it.devices.len() > 1) {
            self.doubt_program(doubt);
        }
        self.doubts.devices = Some(doubt.into());
    }
}
