//! The environment variables in a graph hash, and how the import rewrites them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use whymiss_model::words;
use whymiss_report::{Entry, Flag, Source};

use super::entry::{self, node, text_node};
use crate::mixer;
use crate::releases::{IGNORED_FLAGS, Rules, TPU_V5_DEFAULTS};

pub const XLA_FLAGS: &str = "XLA_FLAGS";
pub const LIBTPU_INIT_ARGS: &str = "LIBTPU_INIT_ARGS";
pub const FLAG_VARIABLES: [&str; 2] = [XLA_FLAGS, LIBTPU_INIT_ARGS];
/// These choose the devices, and so reach the key through the topology.
pub const DEVICE_VARIABLES: &[&str] = &[
    "PJRT_DEVICE",
    "CPU_NUM_DEVICES",
    "GPU_NUM_DEVICES",
    "CUDA_VISIBLE_DEVICES",
    "TPU_ACCELERATOR_TYPE",
    "TPU_PROCESS_BOUNDS",
    "TPU_CHIPS_PER_PROCESS_BOUNDS",
    "TPU_VISIBLE_CHIPS",
];
/// About how many bytes a [`Flag`] takes beside its own text.
const COST_OF_A_FLAG: usize = 320;
/// A flag is quoted in the warning of every flag that it overrides.
const MAX_QUOTED_LENGTH: usize = 200;

/// The variables of a process, as they are after `import torch_xla`.
#[derive(Clone)]
pub struct Variables {
    /// Shared, since one config may serve thousands of ranks.
    values: Rc<BTreeMap<String, String>>,
    rules: &'static Rules,
    pub source: Source,
}

/// What the library's hash does with one space-separated piece of a flag variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Hashed,
    Ignored,
    NotXla,
}

impl Variables {
    pub fn new(
        values: Rc<BTreeMap<String, String>>,
        rules: &'static Rules,
        source: Source,
    ) -> Self {
        Self {
            values,
            rules,
            source,
        }
    }

    /// The library takes an unset variable for an empty one.
    pub fn get(&self, name: &str) -> &str {
        self.value(name).unwrap_or_default()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn is_on(&self, name: &str) -> bool {
        !matches!(self.get(name), "" | "0" | "false")
    }

    pub fn set(&mut self, name: &str, value: Option<&str>) {
        let values = Rc::make_mut(&mut self.values);
        match value {
            Some(value) => values.insert(name.to_owned(), value.to_owned()),
            None => values.remove(name),
        };
    }

    /// Does what the import would do on the host that `host` describes. Twice is the same as once.
    pub fn import(&mut self, host: &Self) {
        self.append_missing(XLA_FLAGS, self.rules.xla_defaults);
        if host.get("PJRT_DEVICE") != "TPU" {
            return;
        }
        self.append_missing(LIBTPU_INIT_ARGS, self.rules.tpu_defaults);
        let chip = host.get("TPU_ACCELERATOR_TYPE");
        let had = |flag: &&str| host.tokens(LIBTPU_INIT_ARGS).any(|token| token == *flag);
        if chip.starts_with("v5") || (chip.is_empty() && TPU_V5_DEFAULTS.iter().all(had)) {
            self.append_missing(LIBTPU_INIT_ARGS, TPU_V5_DEFAULTS);
        }
        if chip.starts_with("v4") && self.value("TPU_MEGACORE").is_none() {
            self.set("TPU_MEGACORE", Some("megacore_dense"));
        }
    }

    fn append_missing(&mut self, variable: &str, defaults: &[&str]) {
        let bare = |token| name_of(token).trim_start_matches("--");
        let mut value = self.get(variable).to_owned();
        for default in defaults {
            if !self.tokens(variable).any(|it| bare(it) == bare(default)) {
                value = format!("{value} {default}");
            }
        }
        self.set(variable, Some(&value));
    }

    /// The names of the hashed variables, in hashing order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    pub fn hashed_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let raw = self.rules.raw_variables.iter().copied();
        FLAG_VARIABLES.into_iter().chain(raw)
    }

    pub fn digest(&self) -> u128 {
        mixer::fold(0, self.hashed_names().map(|name| self.digest_of(name)))
    }

    pub fn digest_of(&self, name: &str) -> u128 {
        if FLAG_VARIABLES.contains(&name) {
            mixer::fold(0, self.hashed_tokens(name).into_iter().map(mixer::data))
        } else {
            mixer::data(self.get(name))
        }
    }

    /// The library splits at the space character alone.
    pub fn tokens(&self, variable: &str) -> impl Iterator<Item = &str> {
        self.get(variable).split(' ').filter(|it| !it.is_empty())
    }

    pub fn hashed_tokens(&self, variable: &str) -> Vec<&str> {
        let is_hashed = |token: &&str| Treatment::of(token) == Treatment::Hashed;
        let mut tokens: Vec<&str> = self.tokens(variable).filter(is_hashed).collect();
        tokens.sort_unstable();
        tokens
    }

    /// What XLA itself makes of a variable: it splits at any white space, and the last value wins.
    pub fn effective_flags(&self, variable: &str) -> BTreeMap<&str, &str> {
        let flags = self.get(variable).split_whitespace();
        let effective = flags.filter(|flag| flag.starts_with('-') && !is_ignored(flag));
        effective.map(|flag| (name_of(flag), flag)).collect()
    }

    /// The hashed flags that a later one of the same name overrides, each with that one.
    pub fn overridden_flags(&self, variable: &str) -> Vec<(&str, &str)> {
        let effective = self.effective_flags(variable);
        let with_winner = |token| Some((token, *effective.get(name_of(token))?));
        let pairs = self.hashed_tokens(variable).into_iter();
        let pairs = pairs.filter(|token| !token.contains(char::is_whitespace));
        let pairs = pairs.filter_map(with_winner);
        pairs.filter(|(token, winner)| token != winner).collect()
    }

    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = Vec::new();
        for variable in FLAG_VARIABLES {
            let winners: HashMap<_, _> = self.overridden_flags(variable).into_iter().collect();
            let appended = self.appended(variable);
            flags.extend(self.tokens(variable).map(|token| Flag {
                flag: token.to_owned(),
                origin: variable.to_owned(),
                included: Treatment::of(token) == Treatment::Hashed,
                reason: Self::reason(token, &appended).to_owned(),
                warning: warning(token, winners.get(token).copied()),
            }));
        }
        flags
    }

    /// About how many bytes the hashed variables take, with the list of their flags.
    pub fn listed_size(&self) -> usize {
        let texts: usize = self.hashed_names().map(|name| self.get(name).len()).sum();
        let flags = FLAG_VARIABLES
            .into_iter()
            .flat_map(|name| self.tokens(name));
        texts + flags.count() * COST_OF_A_FLAG
    }

    /// The import's defaults for this host, as far as they come last, where it puts them.
    fn appended(&self, variable: &str) -> Vec<&str> {
        let mut bare = self.clone();
        bare.set(variable, None);
        bare.import(self);
        let tokens = Vec::from_iter(self.tokens(variable)).into_iter().rev();
        tokens
            .take_while(|token| bare.tokens(variable).any(|it| it == *token))
            .collect()
    }

    fn reason(token: &str, appended: &[&str]) -> &'static str {
        match Treatment::of(token) {
            Treatment::Hashed if appended.contains(&token) => {
                "a default that importing torch_xla appends; it is hashed like any other --xla flag"
            }
            Treatment::Hashed if token.starts_with("--xla_dump") => {
                "it only affects dumps, but is missing from the library's list of ignored flags"
            }
            Treatment::Hashed => "it begins with --xla and is not on the list of ignored flags",
            Treatment::Ignored => "it is on the library's list of flags that do not affect code",
            Treatment::NotXla => "only text that begins with --xla is hashed",
        }
    }
}

impl Treatment {
    pub fn of(token: &str) -> Self {
        if !token.starts_with("--xla") {
            Self::NotXla
        } else if is_ignored(token) {
            Self::Ignored
        } else {
            Self::Hashed
        }
    }
}

/// Flags that XLA applies, but that a newline or a tab joins to a token which is not hashed.
pub fn hidden_flags(token: &str) -> impl Iterator<Item = &str> {
    let is_left_out = Treatment::of(token) != Treatment::Hashed;
    let pieces = token.split_whitespace();
    pieces.filter(move |piece| is_left_out && Treatment::of(piece) == Treatment::Hashed)
}

/// Whether a token may change what is compiled although it is not hashed.
pub fn is_foreign(token: &str) -> bool {
    let mut pieces = token.split_whitespace();
    Treatment::of(token) == Treatment::NotXla
        && pieces.any(|piece| Treatment::of(piece) == Treatment::NotXla)
}

pub fn name_of(token: &str) -> &str {
    token.split('=').next().unwrap_or(token)
}

fn is_ignored(token: &str) -> bool {
    IGNORED_FLAGS.contains(&name_of(token))
}

fn warning(token: &str, winner: Option<&str>) -> Option<String> {
    if let Some(hidden) = hidden_flags(token).next() {
        Some(format!(
            "XLA applies {hidden}, which a newline or tab hides from the hash"
        ))
    } else if let Some(winner) = winner {
        let winner = if winner.len() > MAX_QUOTED_LENGTH {
            "a later value"
        } else {
            winner
        };
        Some(format!(
            "{winner} overrides it, but the order is not hashed"
        ))
    } else {
        is_foreign(token).then(|| "it may change the executable, but not the key".to_owned())
    }
}

pub fn to_entry(variables: Option<&Variables>) -> Entry {
    let Some(variables) = variables else {
        return Entry {
            note: Some("They are in config.json, or in the output of env.".into()),
            ..node(entry::VARIABLES, None, None, None)
        };
    };
    let source = variables.source;
    let mut state = 0;
    let child = |name| {
        let digest = variables.digest_of(name);
        state = mixer::combine(state, digest);
        if !FLAG_VARIABLES.contains(&name) {
            return text_node(name, variables.get(name), source, Some((state, source)));
        }
        let hashed = variables.hashed_tokens(name).len();
        let summary = format!(
            "{hashed} in, {} out",
            variables.tokens(name).count() - hashed
        );
        node(
            name,
            Some((digest, source)),
            Some((state, source)),
            Some(summary),
        )
    };
    let children = Vec::from_iter(variables.hashed_names().map(child)).into();
    let flags = FLAG_VARIABLES.map(|name| variables.hashed_tokens(name).len());
    let summary = words::count(flags.iter().sum(), "hashed flag");
    let digest = Some((state, source));
    Entry {
        children,
        note: (source == Source::Assumed).then(|| {
            "Without a whole config.json, variables that are not shown are taken to be unset."
                .into()
        }),
        ..node(entry::VARIABLES, digest, digest, Some(summary))
    }
}
