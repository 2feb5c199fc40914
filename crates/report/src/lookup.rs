use std::rc::Rc;

use derive_more::Display;
use serde::{Deserialize, Serialize};

/// A lookup's place in [`Report::lookups`](crate::Report). Adding or removing a file renumbers them.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct LookupId(pub u32);

/// One key being computed and looked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub id: LookupId,
    /// Such as `torch_xla`.
    pub framework: String,
    /// As its makers write it.
    #[serde(default)]
    pub framework_name: String,
    /// Whether its key is hashed from bytes and settings, and is no Python object.
    #[serde(default)]
    pub is_hashed: bool,
    /// The framework's version, as it reports it.
    pub release: Option<String>,
    /// The name of the launch that made this lookup.
    pub run: String,
    pub rank: Option<u32>,
    /// The machine or pod, where a log names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    pub module: Option<String>,
    pub key: Option<String>,
    pub key_source: Source,
    /// How the key compares with the one that the framework itself gave, if there is one.
    pub verification: Option<Verification>,
    pub outcome: Outcome,
    pub compile_seconds: Option<f64>,
    /// In hashing order.
    pub entries: Vec<Entry>,
    /// These, and an entry's children, may be hundreds, which lookups then share.
    pub flags: Rc<Vec<Flag>>,
    /// The inputs that would complete the key, such as `topology.json`.
    pub missing: Vec<String>,
}

/// One node of the hash tree. Digests are as the framework prints them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The framework's own name for it.
    pub name: String,
    pub digest: Option<String>,
    /// The running hash after this entry.
    pub cumulative: Option<String>,
    pub source: Source,
    pub cumulative_source: Source,
    /// What it holds, in a few words.
    pub summary: Option<String>,
    /// Why the digest is unknown or in doubt.
    pub note: Option<String>,
    /// How many bytes were hashed, if they are in the inputs.
    pub hashed_size: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Rc<Vec<Entry>>,
}

/// Where a digest came from.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize,
)]
#[display(rename_all = "lowercase")]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    // Firmest first: a digest made from several parts has the greatest of their sources.
    /// From the inputs.
    Recomputed,
    /// From bytes that the framework hashed.
    Captured,
    /// As the framework reported it.
    Logged,
    /// Solved for.
    Inferred,
    /// From an edit of the inputs.
    Predicted,
    /// From defaults.
    Assumed,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verification {
    /// Every entry was recomputed, and the key is the framework's.
    Verified,
    /// Some entries could not be recomputed, so what the framework recorded replaces them.
    Partial,
    /// A recomputed digest is not the framework's.
    Disagrees,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    Serialize,
    Deserialize,
)]
#[display(rename_all = "lowercase")]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Hit,
    /// Compiled, and written as far as is known.
    Miss,
    /// The framework declined to write.
    #[display("not written")]
    NotWritten,
    #[display("load failed")]
    LoadFailed,
    #[display("write failed")]
    WriteFailed,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub flag: String,
    /// Where it came from, such as `XLA_FLAGS` or `argv`.
    pub origin: String,
    /// Whether its text is hashed.
    pub included: bool,
    pub reason: String,
    /// Set when the flag does not do to the key what `included` suggests.
    pub warning: Option<String>,
}

impl Lookup {
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    pub fn entry_at_any_depth(&self, name: &str) -> Option<&Entry> {
        let mut entries = self.entries.iter();
        entries.find_map(|entry| entry.find(&|it| it.name == name))
    }

    /// The names of its entries, and then of those that only the other has.
    pub fn entry_names_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        let names = |it: &'a Self| it.entries.iter().map(|it| &it.name);
        names(self).chain(names(other).filter(|it| self.entry(it).is_none()))
    }

    /// Whether anything is known of its key.
    pub fn has_tree(&self) -> bool {
        self.key.is_some() || self.shows_entries() || !self.flags.is_empty()
    }

    /// Whether its entries would be more than a tree of question marks.
    pub fn shows_entries(&self) -> bool {
        let is_described =
            !self.entries.is_empty() && self.entries.iter().all(|it| it.summary.is_some());
        is_described || self.entries.iter().any(|it| it.digest.is_some())
    }

    /// The key, if it can settle a comparison.
    pub fn firm_key(&self) -> Option<&str> {
        self.key.as_deref().filter(|_| self.key_source.is_firm())
    }

    /// The first digits of the key's digest.
    pub fn short_key(&self) -> Option<String> {
        let digest = self.key.as_ref()?.rsplit('-').next()?;
        Some(digest.chars().take(8).collect())
    }

    /// The verification as a phrase, such as "verified against JAX".
    pub fn verification_label(&self) -> Option<String> {
        let framework = &self.framework_name;
        Some(match self.verification? {
            Verification::Verified => format!("verified against {framework}"),
            Verification::Partial => format!("relies on what {framework} recorded"),
            Verification::Disagrees => format!("disagrees with {framework}"),
        })
    }
}

impl Entry {
    /// Itself, or the first wanted entry under it.
    pub fn find(&self, is_wanted: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        let own = Some(self).filter(|it| is_wanted(it));
        own.or_else(|| self.children.iter().find_map(|it| it.find(is_wanted)))
    }
}

impl Source {
    /// Whether a digest from this source can settle a comparison.
    pub fn is_firm(self) -> bool {
        self < Self::Assumed
    }
}
