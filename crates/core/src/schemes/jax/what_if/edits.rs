//! Applies a user's edits to the config and the topology.

use std::rc::Rc;

use whymiss_release::Release;
use whymiss_report::{Edit, Finding, Lookup, Problem, Setting};

use super::super::detail::JaxLookup;
use super::super::files::config::{Config, IgnoreCallbacks};
use super::super::files::topology::Topology;
use super::super::flags::{LIBTPU_INIT_ARGS, XLA_FLAGS};
use super::super::parts::REMOVE_PARTITIONER;
use super::super::settings::{self, JaxOption};
use super::controls::{ARGV, COMPRESSION, CUSTOM_HOOK};
use super::{TOPOLOGY_FILE, devices, refusal};
use crate::explain::causes::evidence;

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
pub(super) struct Rerun {
    pub config: Config,
    pub topology: Option<Rc<Topology>>,
    pub doubts: Doubts,
    release: Release,
    /// Sentences about edits that change nothing.
    idle_edits: Vec<String>,
}

/// Why a part of the rerun cannot be known.
#[derive(Default)]
pub(super) struct Doubts {
    pub program: Option<String>,
    pub devices: Option<String>,
    pub platform: Option<String>,
}

impl Rerun {
    pub fn of(original: &JaxLookup, edits: &[Edit]) -> Result<Self, Problem> {
        let Some(config) = &original.inputs.config else {
            let message = "the run's config.json or a dump of its environment is needed";
            return Err(refusal("what-if", message));
        };
        let mut rerun = Self {
            config: Config::clone(config),
            topology: original.inputs.topology.clone(),
            doubts: Doubts::default(),
            release: original.parts.rules.release,
            idle_edits: Vec::new(),
        };
        for Edit { setting, value } in edits {
            let value = value.as_deref();
            let result = match setting {
                Setting::Variable(name) => rerun.set_variable(name, value, config),
                Setting::Option(name) => rerun.set_option(name, value),
                Setting::Document(name) if name == TOPOLOGY_FILE => {
                    devices::edit(original, &mut rerun, value)
                }
                Setting::Document(_) => Err("there is no such file to edit".into()),
            };
            result.map_err(|message| refusal(setting.name(), message))?;
        }
        Ok(rerun)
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

    pub fn into_findings(self, predicted: &Lookup) -> Vec<Finding> {
        let idle = self.idle_edits.into_iter();
        let mut findings: Vec<Finding> = idle
            .map(|it| evidence::EDIT_HAS_NO_EFFECT.finding(it))
            .collect();
        let mut unknown = predicted
            .entries
            .iter()
            .filter(|entry| entry.hashed_size.is_none());
        if let Some(entry) = unknown.next() {
            let note = entry
                .note
                .as_deref()
                .unwrap_or("Only its digest is known, and the key needs its bytes.");
            let summary = format!(
                "The key of the rerun cannot be known, because of {}. {note}",
                entry.name
            );
            findings.push(evidence::CANNOT_PREDICT.finding(summary));
        }
        findings
    }

    fn set_variable(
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
                let option = option.name;
                let idle = format!("The program sets {option} itself, which overrides {name}.");
                self.idle_edits.push(idle);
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
            self.idle_edits.push(format!(
                "JAX {} does not read {name} for its key. The program may, which whymiss cannot \
                 see.",
                self.release
            ));
        }
    }

    fn set_option(&mut self, name: &str, text: Option<&str>) -> Result<(), String> {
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
