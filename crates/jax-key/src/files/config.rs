//! `config.json`: the release, the environment and JAX's options.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use whymiss_ingest::{JsonFormat, json};
use whymiss_model::Artefact;
use whymiss_release::{Release, Version};

use crate::flags::{self, GivenFlag, Origin};
use crate::names::{LIBTPU_INIT_ARGS, XLA_FLAGS};
use crate::settings::{self, JaxOption};

pub const FORMAT: JsonFormat = JsonFormat {
    name: "JAX config",
    known_keys: &["framework", "jax_version", "jaxlib_version"],
    matches: |value| match value.get("framework") {
        Some(framework) => framework == "jax",
        None => value.get("jax_version").is_some() || value.get("jaxlib_version").is_some(),
    },
    read: |value| Ok(Rc::new(Config::of_file(json::parse(value)?)?)),
};

/// The settings of a process. `None` means that the source does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub jax_version: Option<Version>,
    pub jaxlib_version: Option<Version>,
    pub python_version: Option<Version>,
    /// If present, a variable that it lacks was not set.
    pub env: Option<BTreeMap<String, String>>,
    /// Set if `env` may not hold the flags as the process saw them: a sentence on what is assumed.
    pub flags_assumption: Option<&'static str>,
    pub argv: Vec<String>,
    pub extra_flag_prefixes: Vec<String>,
    pub compression: Option<String>,
    pub custom_hook: Option<String>,
    pub ignore_callbacks: Option<IgnoreCallbacks>,
    /// Values as text: `true`, `3`, `O1`. `None` is Python's.
    pub options: BTreeMap<String, Option<String>>,
}

impl Config {
    fn of_file(file: ConfigFile) -> Result<Self, String> {
        let check = |path: &str, count| {
            let fits = whymiss_limits::FLAG_COUNT.check(count);
            fits.map_err(|exceeded| json::fault_at(path, exceeded))
        };
        for name in [XLA_FLAGS, LIBTPU_INIT_ARGS] {
            let value = file.env.as_ref().and_then(|env| env.get(name));
            let count = value.map_or(0, |value| flags::split(value).count());
            check(&format!("env.{name}"), count)?;
        }
        check("extra_flag_prefixes", file.extra_flag_prefixes.len())?;
        let version = |path, text: Option<String>| {
            let parsed = text.map(|text| text.trim().parse()).transpose();
            parsed.map_err(|error| json::fault_at(path, error))
        };
        let option = |(name, value): (String, Value)| match value {
            Value::Null => (name.to_lowercase(), None),
            Value::String(text) => (name.to_lowercase(), Some(text)),
            other => (name.to_lowercase(), Some(other.to_string())),
        };
        Ok(Self {
            jax_version: version("jax_version", file.jax_version)?,
            jaxlib_version: version("jaxlib_version", file.jaxlib_version)?,
            python_version: version("python_version", file.python_version)?,
            env: file.env,
            flags_assumption: None,
            argv: file.argv,
            extra_flag_prefixes: file.extra_flag_prefixes,
            compression: file.compression,
            custom_hook: file.custom_hook,
            ignore_callbacks: file.ignore_callbacks,
            options: file.config.into_iter().map(option).collect(),
        })
    }

    pub fn instruction_set_limit(&self) -> Option<String> {
        let mut flags = self.variable(XLA_FLAGS)?.split_whitespace().rev();
        flags.find_map(|it| Some(it.strip_prefix("--xla_cpu_max_isa=")?.to_lowercase()))
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.as_ref()?.get(name).map(String::as_str)
    }

    /// An option's value as it was recorded, else as its variable gives it, else its default.
    pub fn value_of(&self, option: &JaxOption) -> Option<String> {
        let normal = |text: &str| option.normalise(text).unwrap_or_else(|| text.to_owned());
        match self.options.get(option.name) {
            Some(recorded) => recorded.as_deref().map(normal),
            None => self.unless_set_in_code(option),
        }
    }

    /// The value that an option has when the program starts.
    pub fn unless_set_in_code(&self, option: &JaxOption) -> Option<String> {
        let text = option.variable().and_then(|name| self.variable(&name));
        let given = text.and_then(|text| option.normalise(text));
        given.or(option.default.map(str::to_owned))
    }

    /// `None` if the option is unset, or that release has no such option.
    pub fn option(&self, name: &str, jax: Release) -> Option<String> {
        self.value_of(&settings::find(name, jax)?)
    }

    /// The flags that JAX gathers, in the order given.
    pub fn flags(&self) -> Vec<GivenFlag> {
        let variables = [
            (XLA_FLAGS, Origin::XlaFlags),
            (LIBTPU_INIT_ARGS, Origin::LibtpuInitArgs),
        ];
        let mut flags = Vec::new();
        for (name, origin) in variables {
            let words = flags::split(self.variable(name).unwrap_or_default());
            flags.extend(words.map(|word| GivenFlag::new(word, origin.clone())));
        }
        flags.extend(self.argv.iter().filter_map(|argument| {
            let mut prefixes = self.extra_flag_prefixes.iter();
            let origin = match argument.starts_with("--xla") {
                true => Origin::Argv,
                false => Origin::AddedPrefix(prefixes.find(|&it| argument.starts_with(it))?.into()),
            };
            Some(GivenFlag::new(argument, origin))
        }));
        flags
    }

    pub fn is_on(&self, name: &str, jax: Release) -> bool {
        self.option(name, jax).is_some_and(|value| value == "true")
    }
}

impl Artefact for Config {
    fn description(&self) -> String {
        match self.jax_version.as_ref().or(self.jaxlib_version.as_ref()) {
            Some(version) => format!("JAX {version} config"),
            None => "JAX config".into(),
        }
    }
}

/// The settings under which JAX computed a cache key. What is left out is assumed, and labelled so.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "whymiss JAX config")]
pub struct ConfigFile {
    #[expect(dead_code, reason = "only for the schema; `matches` checks it")]
    framework: Option<Framework>,
    /// `jax.__version__`. It selects the rules of the key.
    jax_version: Option<String>,
    /// `jaxlib.__version__`. It is hashed, and selects the layouts of protos and operations.
    jaxlib_version: Option<String>,
    /// Such as `3.14.0`. From 3.14 it decides the compression.
    python_version: Option<String>,
    /// Environment variables. `XLA_FLAGS`, `LIBTPU_INIT_ARGS` and those of JAX's options matter.
    env: Option<BTreeMap<String, String>>,
    /// `sys.argv`. Arguments that start with `--xla` or with an added prefix are hashed.
    #[serde(default)]
    argv: Vec<String>,
    /// What was passed to `cache_key.add_flag_prefixes`.
    #[serde(default)]
    extra_flag_prefixes: Vec<String>,
    /// The name that JAX hashes: `zstandard` or `zlib`.
    compression: Option<String>,
    /// What `cache_key.custom_hook()` returns; by default the empty string.
    custom_hook: Option<String>,
    ignore_callbacks: Option<IgnoreCallbacks>,
    /// JAX's options by name, as in `jax.config.values`.
    #[serde(default)]
    config: BTreeMap<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Framework {
    Jax,
}

/// Which pointers JAX removes from the program before hashing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum IgnoreCallbacks {
    No,
    CustomPartitioning,
    All,
}
