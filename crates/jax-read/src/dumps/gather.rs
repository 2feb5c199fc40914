//! Merges the dumps of one or more files into one account of a process.

use std::collections::BTreeMap;

use itertools::Itertools;
use whymiss_environment::statement::Stated;
use whymiss_environment::{Environment, LOOSE_FLAGS};
use whymiss_ingest::text::phrases::starts_with_any;
use whymiss_jax_key::compression::{ZSTANDARD, decided_by_python};
use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::names::{LIBTPU_INIT_ARGS, XLA_FLAGS};
use whymiss_jax_key::rules::Rules;
use whymiss_jax_key::settings::{self, JaxOption, Kind};
use whymiss_model::words::shorten;
use whymiss_model::{Located, paths};
use whymiss_release::{Release, Version};
use whymiss_report::Problem;

use super::reader::OptionValues;

/// A printed `jax.config.values` has more than this many options in every release.
const MIN_IN_A_PRINTOUT: usize = 40;
const FLAG_VARIABLES: [&str; 2] = [XLA_FLAGS, LIBTPU_INIT_ARGS];

/// The dumps of one file.
#[derive(Clone, Default)]
pub struct DumpFile {
    pub environment: Option<Located<Environment>>,
    pub options: Option<Located<OptionValues>>,
}

#[derive(Default)]
pub struct Dump {
    pub packages: BTreeMap<String, Given>,
    pub variables: BTreeMap<String, Given>,
    /// Those set in code or on the command line, which win over their variables.
    pub options: BTreeMap<String, Given>,
    pub arguments: Vec<String>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Given {
    pub text: String,
    /// Such as "env.txt, line 3".
    pub place: String,
    pub is_computed: bool,
    /// Another value was given too.
    pub is_disputed: bool,
}

/// An option's value, with the option as a release has it.
pub struct OptionSetting<'a> {
    pub name: String,
    pub given: &'a Given,
    pub is_variable: bool,
    pub option: Option<JaxOption>,
    pub release: Option<Release>,
}

impl Dump {
    pub fn of<'a>(files: impl Iterator<Item = &'a DumpFile>) -> Self {
        let (mut dump, mut loose) = (Self::default(), BTreeMap::new());
        let problems = &mut dump.problems;
        for file in files {
            if let Some(file) = &file.environment {
                merge(&mut dump.packages, &file.packages, &file.path, problems);
                merge(&mut dump.variables, &file.variables, &file.path, problems);
                merge(&mut loose, &file.loose, &file.path, problems);
                dump.arguments.extend_from_slice(&file.arguments);
            }
            if let Some(file) = &file.options {
                merge(&mut dump.options, &file.0, &file.path, problems);
            }
        }
        if let Some(flags) = loose.remove(LOOSE_FLAGS) {
            // XLA_FLAGS refuses the flags that only libtpu knows.
            let name = match flags.text.contains("--xla_tpu_") {
                true => LIBTPU_INIT_ARGS,
                false => XLA_FLAGS,
            };
            dump.variables.entry(name.into()).or_insert(flags);
        }
        for argument in dump.arguments.iter().map(|it| it.trim_start_matches('-')) {
            let negated = argument.strip_prefix("no").map(|name| (name, "false"));
            let stated = argument.split_once('=').or(negated);
            let (name, text) = stated.unwrap_or((argument, "true"));
            if settings::exists(name) {
                dump.options.entry(name.into()).or_insert(Given {
                    text: text.into(),
                    place: "the command line".into(),
                    ..Given::default()
                });
            }
        }
        dump
    }

    pub fn version(&self, package: &str) -> Option<Version> {
        let given = self.packages.get(package).filter(|it| !it.is_disputed)?;
        given.text.parse().ok()
    }

    pub fn release(&self) -> Option<Release> {
        let version = self.version("jax").or(self.version("jaxlib"));
        version.map(|version| version.release())
    }

    /// Whether every option is there, given or not.
    pub fn is_printout(&self) -> bool {
        self.options.len() >= MIN_IN_A_PRINTOUT
    }

    /// The newest release that has just the options of a printed `jax.config.values`.
    pub fn release_by_names(&self) -> Option<Release> {
        let misfits = |release: &Release| {
            let has = |option: &JaxOption| self.options.contains_key(option.name);
            let (shared, missing): (Vec<_>, Vec<_>) = settings::all(*release).partition(has);
            missing.len() + self.options.len() - shared.len()
        };
        let candidates = settings::releases().rev().filter(|_| self.is_printout());
        candidates.min_by_key(misfits)
    }

    pub fn flags(&self) -> impl Iterator<Item = &Given> {
        FLAG_VARIABLES.iter().flat_map(|&it| self.variables.get(it))
    }

    pub fn has_flags(&self) -> bool {
        self.flags().next().is_some() || self.arguments.iter().any(|it| it.starts_with("--xla"))
    }

    pub fn is_about_jax(&self) -> bool {
        let has_package = |name| self.packages.contains_key(name);
        let has_variable = |starts| self.variables.keys().any(|it| starts_with_any(it, starts));
        // Some releases of PyTorch/XLA install JAX too.
        let is_torch = has_package("torch_xla")
            || has_variable(&["PJRT_DEVICE", "PT_XLA_", "XLA_USE_"])
            || has_variable(&["XLA_IR_DEBUG", "XLA_HLO_DEBUG"]);
        let has_own_setting = has_variable(&["JAX_"]) || !self.options.is_empty();
        has_own_setting
            || !is_torch && (has_package("jax") || has_package("jaxlib") || self.has_flags())
    }

    /// Without a release, each option is as the last release that had it.
    pub fn option_settings(&self, release: Option<Release>) -> Vec<OptionSetting<'_>> {
        let variables = self.variables.iter().filter(|it| it.0.starts_with("JAX_"));
        let variables = variables.map(|(name, given)| (name.to_lowercase(), given, true));
        let variables = variables.filter(|(name, ..)| !self.options.contains_key(name));
        let in_code = self.options.iter().map(|it| (it.0.clone(), it.1, false));
        let setting = |(name, given, is_variable): (String, _, _)| OptionSetting {
            option: release.map_or_else(|| settings::newest(&name), |it| settings::find(&name, it)),
            name,
            given,
            is_variable,
            release,
        };
        let all = variables.chain(in_code).map(setting);
        all.sorted_by(|a, b| a.name.cmp(&b.name)).collect()
    }

    pub fn config(&self) -> Config {
        let settings = self.option_settings(self.release()).into_iter();
        let usable = settings.filter(|it| it.is_read() && !it.given.is_disputed);
        let options = usable.filter_map(|it| Some((it.name.clone(), it.value()?)));
        let variables = self.variables.iter().filter(|(name, given)| {
            let is_option = settings::exists(&name.to_lowercase()) && !given.is_disputed;
            is_option || FLAG_VARIABLES.contains(&name.as_str())
        });
        let variables = variables.map(|(name, it)| (name.clone(), it.text.clone()));
        let mut config = Config {
            jax_version: self.version("jax"),
            jaxlib_version: self.version("jaxlib"),
            python_version: self.version("python"),
            env: Some(variables.collect()),
            argv: self.arguments.clone(),
            options: options.collect(),
            flags_assumption: self.assumption_about_flags(),
            ..Config::default()
        };
        let rules = self.release().map_or_else(Rules::newest, Rules::of);
        if self.packages.contains_key(ZSTANDARD) && decided_by_python(&config, rules).is_none() {
            config.compression = Some(ZSTANDARD.into());
        }
        config
    }

    /// What must be assumed to give the flags a digest, unless the dump states them plainly.
    fn assumption_about_flags(&self) -> Option<&'static str> {
        if !self.has_flags() {
            return Some("Assumes that no variable holds flags.");
        }
        let is_doubtful = self.flags().any(|it| it.is_computed || it.is_disputed);
        is_doubtful.then_some("Assumes that the last flags given were used as they are spelled.")
    }
}

impl OptionSetting<'_> {
    /// As the user wrote it.
    pub fn spelled(&self) -> String {
        match self.is_variable {
            true => self.name.to_uppercase(),
            false => self.name.clone(),
        }
    }

    pub fn shown_value(&self) -> String {
        match self.value() {
            Some(value) => value.unwrap_or("None".into()),
            None => self.given.text.clone(),
        }
    }

    /// What it affects. Without a release, also in which releases it reached the key.
    pub fn affected(&self) -> String {
        let Some(option) = self.option.as_ref().filter(|_| self.is_read()) else {
            return "nothing: it is not read".into();
        };
        let effect = option.effect();
        let releases =
            settings::releases().filter(|_| self.release.is_none() && effect.key.is_none());
        let entry_in = |release| Some(settings::find(option.name, release)?.effect().key?.entry);
        let mut others = releases.filter_map(|release| Some((release, entry_in(release)?)));
        let Some((first, entry)) = others.next() else {
            return effect.to_string();
        };
        let last = others.next_back().map_or(first, |(last, _)| last);
        format!("{effect}; from {first} to {last}, the persistent key ({entry})")
    }

    /// Such as "JAX 0.6.0".
    pub fn release_name(&self) -> String {
        self.release.map_or("JAX".into(), |it| format!("JAX {it}"))
    }

    pub fn is_read(&self) -> bool {
        let reads = |option: &JaxOption| !self.is_variable || option.variable().is_some();
        self.option.as_ref().is_some_and(reads)
    }

    /// `None` if JAX would refuse it, or if it was computed; `Some(None)` for Python's `None`.
    pub fn value(&self) -> Option<Option<String>> {
        let option = self.option.as_ref()?;
        let text = self.given.text.as_str();
        if self.given.is_computed && option.kind != Kind::Text {
            return None;
        }
        if !self.is_variable && matches!(text, "None" | "null") {
            return Some(None);
        }
        // An enum prints as `<ExplicitX64Mode.WARN: 1>`.
        let printed = text.strip_prefix('<');
        let member = printed.and_then(|it| it.split([':', '.']).nth(1));
        let is_member = |choice: &&&str| member.is_some_and(|it| it.eq_ignore_ascii_case(choice));
        let choice = option.choices.iter().find(is_member);
        option.normalise(choice.unwrap_or(&text)).map(Some)
    }

    pub fn is_default(&self) -> bool {
        let default = self.option.as_ref().map(|it| it.default.map(str::to_owned));
        default.is_some() && self.value() == default
    }
}

fn merge(
    known: &mut BTreeMap<String, Given>,
    stated: &Stated,
    path: &str,
    problems: &mut Vec<Problem>,
) {
    let place = |line| format!("{}, line {line}", paths::file_name(path));
    for (name, setting) in stated.iter() {
        let mut given = Given {
            text: setting.value.text.clone(),
            place: place(setting.line),
            is_computed: setting.value.is_computed,
            is_disputed: known.get(name).is_some_and(|it| it.is_disputed),
        };
        let elsewhere = known.get(name).filter(|other| other.text != given.text);
        let rival = match &setting.replaced {
            Some((text, line)) => Some((text, place(*line))),
            None => elsewhere.map(|other| (&other.text, other.place.clone())),
        };
        if let Some((text, place)) = rival {
            let [earlier, later] = [text, &given.text].map(|it| shorten(it, 120));
            let message = format!(
                "{name} has two values, {earlier:?} ({place}) and {later:?} ({}), so neither is \
                 relied on. If they are of two runs, load each as a run of its own.",
                given.place
            );
            let file = path.to_owned();
            problems.push(Problem { file, message });
            given.is_disputed = true;
        }
        known.insert(name.to_owned(), given);
    }
}
