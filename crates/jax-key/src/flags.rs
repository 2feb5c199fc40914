//! The flags that JAX gathers for the `XLA flags` entry.

use derive_more::Display;
use itertools::Itertools;
use whymiss_model::grouped;

use crate::entry::stripped;
use crate::rules::{Rule, Rules};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenFlag {
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Origin {
    #[display("XLA_FLAGS")]
    XlaFlags,
    #[display("LIBTPU_INIT_ARGS")]
    LibtpuInitArgs,
    #[display("argv")]
    Argv,
    /// An argument that starts with this prefix, which the program added.
    #[display("argv, added prefix {_0}")]
    AddedPrefix(String),
    /// A log does not say where a flag came from.
    #[display("log")]
    Log,
}

/// The texts that are hashed, in hashing order.
pub fn hashed(flags: &[GivenFlag], rules: Rules) -> Vec<&str> {
    let included = flags.iter().filter(|flag| flag.is_hashed(rules));
    let texts = included.map(|flag| flag.text.as_str());
    if rules.has(Rule::SortsFlags) {
        texts.sorted().collect()
    } else if rules.has(Rule::GroupsFlags) {
        let groups = grouped(texts, |text| plain_name(text)).into_iter();
        groups.sorted_by_key(|it| it.iter().copied().min()).concat()
    } else {
        texts.collect()
    }
}

/// The entry's bytes. Releases that group flags mark each repeated one with a zero byte.
pub fn to_bytes(texts: &[&str], marks_repeats: bool) -> Vec<u8> {
    let counts = marks_repeats.then(|| texts.iter().counts_by(|text| plain_name(text)));
    let mut bytes = Vec::new();
    for text in texts {
        if counts.as_ref().is_some_and(|it| it[&plain_name(text)] > 1) {
            bytes.push(0);
        }
        bytes.extend(stripped(text));
    }
    bytes
}

/// `--x` for each of `--x=1`, `-x` and `--nox`.
fn plain_name(text: &str) -> String {
    let name = text.split('=').next().unwrap_or_default();
    match name.strip_prefix("--").or(name.strip_prefix('-')) {
        Some(bare) => format!("--{}", negated(text).unwrap_or(bare)),
        None => name.to_owned(),
    }
}

/// `x` for `--nox`, which is how Abseil spells `--x=false`.
fn negated(text: &str) -> Option<&str> {
    let name = text.strip_prefix("--no").or(text.strip_prefix("-no"))?;
    (!name.is_empty() && !name.contains('=')).then_some(name)
}

/// As Python's `str.split`, which also splits at the four ASCII separators.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
    text.split(is_space).filter(|word| !word.is_empty())
}

impl GivenFlag {
    pub fn new(text: &str, origin: Origin) -> Self {
        let text = text.to_owned();
        Self { text, origin }
    }

    /// The text before the first `=`.
    pub fn name(&self) -> &str {
        self.text.split('=').next().unwrap_or_default()
    }

    /// The name that all spellings of the flag share.
    pub fn plain_name(&self) -> String {
        plain_name(&self.text)
    }

    pub fn value(&self) -> Option<&str> {
        let given = self.text.split_once('=').map(|(_, value)| value);
        given.or(negated(&self.text).map(|_| "false"))
    }

    pub fn is_hashed(&self, rules: Rules) -> bool {
        let is_excluded = match rules.has(Rule::GroupsFlags) {
            true => rules.excludes(&self.plain_name()),
            false => rules.excludes(self.name()),
        };
        self.is_read(rules) && !is_excluded
    }

    pub(crate) fn is_read(&self, rules: Rules) -> bool {
        self.origin != Origin::LibtpuInitArgs || rules.has(Rule::ReadsLibtpuArgs)
    }
}

impl Origin {
    pub fn is_argument(&self) -> bool {
        matches!(self, Self::Argv | Self::AddedPrefix(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_python_splits_them() {
        let words: Vec<_> = split(" --a='x y'\n--b\u{a0}--c\x1f--d ").collect();
        assert_eq!(words, ["--a='x", "y'", "--b", "--c", "--d"]);
    }
}
