use serde::{Deserialize, Serialize};

use crate::{Finding, LoadedFile, Lookup, LookupId, Outcome, Problem, Severity, Verdict};

/// A report without its hash trees, small enough to hand to a page whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub verdict: Option<Verdict>,
    pub files: Vec<LoadedFile>,
    pub problems: Vec<Problem>,
    pub findings: Vec<Finding>,
    /// The [headline](crate::Headline) of the last run, if that has compiles.
    pub wait: Option<String>,
    #[serde(default)]
    pub timelines: Vec<crate::Timeline>,
    #[serde(default)]
    pub before_and_after: Option<crate::Section>,
    /// Every pair and every unpaired lookup, once, under its worst cause. Worst first.
    pub groups: Vec<Group>,
    /// The titles of the tables about the inputs as a whole. See [`Topic::Exhibit`](crate::Topic).
    pub exhibits: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub title: String,
    pub severity: Option<Severity>,
    pub rows: Vec<LookupRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookupRow {
    pub subject: Subject,
    pub module: Option<String>,
    pub rank: Option<u32>,
    /// The first digits of the key's digest.
    pub short_key: Option<String>,
    pub outcome: Outcome,
}

/// What the user is looking at: one lookup, or a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub a: LookupId,
    pub b: Option<LookupId>,
}

/// The hash trees of a [`Subject`], and what was found about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub a: Lookup,
    pub b: Option<Lookup>,
    pub verdict: Option<Verdict>,
    pub differing: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Comparison {
    pub fn subject(&self) -> Subject {
        Subject {
            a: self.a.id,
            b: self.b.as_ref().map(|lookup| lookup.id),
        }
    }
}
