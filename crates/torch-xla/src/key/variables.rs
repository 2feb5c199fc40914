//! The environment variables in a graph hash, and how the import rewrites them.

use std::collections::{BTreeMap, HashMap};

use whymiss_report::Flag;

use crate::prelude::*;
use crate::releases::{IGNORED_FLAGS, Rules, TPU_V5_DEFAULTS};

pub const XLA_FLAGS: &str = "XLA_FLAGS";
pub const LIBTPU_INIT_ARGS: &str = "LIBTPU_INIT_ARGS";
pub const FLAG_VARIABLES: [&str; 2] = [XLA_FLAGS, LIBTPU_INIT_ARGS];
pub const USE_SPMD: &str = "XLA_USE_SPMD";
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
/// A flag is quoted in the warning of every flag that it overrides.
const MAX_QUOTED_LENGTH: usize = 200;

/// The variables of a process, as they are after `import torch_xla`.
#[derive(Clone)]
pub struct Variables {
    /// Shared, since one config may serve thousands of ranks.
    pub values: Rc<BTreeMap<String, String>>,
    pub rules: &'static Rules,
    pub source: Source,
}

impl Variables {
    /// The library takes an unset variable for an empty one.
    pub fn get(&self, name: &str) -> &str {
        self.value(name).unwrap_or_default()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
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
        for variable in FLAG_VARIABLES {
            for default in host.defaults(variable) {
                let bare = |token| name_of(token).trim_start_matches("--");
                if !self.tokens(variable).any(|it| bare(it) == bare(default)) {
                    self.set(variable, Some(&format!("{} {default}", self.get(variable))));
                }
            }
        }
        let is_v4 = host.chip().is_some_and(|it| it.starts_with("v4"));
        if is_v4 && self.value("TPU_MEGACORE").is_none() {
            self.set("TPU_MEGACORE", Some("megacore_dense"));
        }
    }

    /// The kind of TPU, which is empty if it is not known.
    fn chip(&self) -> Option<&str> {
        (self.get("PJRT_DEVICE") == "TPU").then(|| self.get("TPU_ACCELERATOR_TYPE"))
    }

    /// The flags that the import appends to a variable on this host, unless they are there.
    fn defaults(&self, variable: &str) -> Vec<&'static str> {
        let has = |flag: &&str| self.tokens(variable).contains(flag);
        let is_v5 = |chip: &str| {
            chip.starts_with("v5") || (chip.is_empty() && TPU_V5_DEFAULTS.iter().all(has))
        };
        match (variable, self.chip().map(is_v5)) {
            (XLA_FLAGS, _) => self.rules.xla_defaults.to_vec(),
            (_, Some(true)) => [self.rules.tpu_defaults, TPU_V5_DEFAULTS].concat(),
            (_, Some(false)) => self.rules.tpu_defaults.to_vec(),
            (_, None) => Vec::new(),
        }
    }

    /// In hashing order.
    pub fn hashed_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let raw = self.rules.raw_variables.iter().copied();
        FLAG_VARIABLES.into_iter().chain(raw)
    }

    pub fn digest(&self) -> u128 {
        mixer::fold(0, self.hashed_names().map(|name| self.digest_of(name)))
    }

    pub fn digest_of(&self, name: &str) -> u128 {
        match FLAG_VARIABLES.contains(&name) {
            true => mixer::fold(0, self.hashed_tokens(name).map(mixer::data)),
            false => mixer::data(self.get(name)),
        }
    }

    /// The library splits at the space character alone.
    pub fn tokens(&self, variable: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.get(variable).split(' ').filter(|it| !it.is_empty())
    }

    pub fn hashed_tokens(&self, variable: &str) -> std::vec::IntoIter<&str> {
        self.tokens(variable).filter(|it| is_hashed(it)).sorted()
    }

    /// What XLA itself makes of a variable: it splits at any white space, and the last value wins.
    pub fn effective_flags(&self, variable: &str) -> BTreeMap<&str, &str> {
        let flags = self.get(variable).split_whitespace();
        let effective = flags.filter(|flag| flag.starts_with('-') && !is_ignored(flag));
        effective.map(|flag| (name_of(flag), flag)).collect()
    }

    /// The hashed flags that a later one of the same name overrides, each with that one.
    pub fn overridden_flags(&self, variable: &str) -> impl Iterator<Item = (&str, &str)> {
        let effective = self.effective_flags(variable);
        self.hashed_tokens(variable)
            .filter(|token| !token.contains(char::is_whitespace))
            .filter_map(move |token| Some((token, *effective.get(name_of(token))?)))
            .filter(|(token, winner)| token != winner)
    }

    pub fn flags(&self) -> Vec<Flag> {
        let mut flags = Vec::new();
        for variable in FLAG_VARIABLES {
            let winners: HashMap<_, _> = self.overridden_flags(variable).collect();
            // The import puts its defaults last.
            let (defaults, tokens) = (self.defaults(variable), self.tokens(variable).rev());
            let appended = tokens
                .take_while(|it| defaults.contains(it))
                .unique()
                .collect_vec();
            flags.extend(self.tokens(variable).map(|token| Flag {
                flag: token.to_owned(),
                origin: variable.to_owned(),
                included: is_hashed(token),
                reason: reason(token, &appended).to_owned(),
                warning: warning(token, winners.get(token).copied()),
            }));
        }
        flags
    }
}

/// Flags that XLA applies, but that a newline or a tab joins to a token which is not hashed.
pub fn hidden_flags(token: &str) -> impl Iterator<Item = &str> {
    let is_left_out = !is_hashed(token);
    let pieces = token.split_whitespace();
    pieces.filter(move |piece| is_left_out && is_hashed(piece))
}

/// Whether a token may change what is compiled although it is not hashed.
pub fn is_foreign(token: &str) -> bool {
    !token.starts_with("--xla") && token.split_whitespace().any(|it| !it.starts_with("--xla"))
}

pub fn name_of(token: &str) -> &str {
    token.split('=').next().unwrap_or(token)
}

fn is_hashed(token: &str) -> bool {
    token.starts_with("--xla") && !is_ignored(token)
}

fn is_ignored(token: &str) -> bool {
    IGNORED_FLAGS.contains(&name_of(token))
}

fn reason(token: &str, appended: &[&str]) -> &'static str {
    if !token.starts_with("--xla") {
        "only text that begins with --xla is hashed"
    } else if is_ignored(token) {
        "it is on the library's list of flags that do not affect code"
    } else if appended.contains(&token) {
        "a default that importing torch_xla appends; it is hashed like any other --xla flag"
    } else if token.starts_with("--xla_dump") {
        "it only affects dumps, but is missing from the library's list of ignored flags"
    } else {
        "it begins with --xla and is not on the list of ignored flags"
    }
}

fn warning(token: &str, winner: Option<&str>) -> Option<String> {
    Some(if let Some(hidden) = hidden_flags(token).next() {
        format!("XLA applies {hidden}, which a newline or tab hides from the hash")
    } else if let Some(winner) = winner {
        let is_long = winner.len() > MAX_QUOTED_LENGTH;
        let winner = if is_long { "a later value" } else { winner };
        format!("{winner} overrides it, but the order is not hashed")
    } else {
        is_foreign(token)
            .then_some("it may change the executable, but not the key")?
            .into()
    })
}
