use serde::{Deserialize, Serialize};

use crate::{
    CompilePlace, Finding, LoadedFile, Lookup, LookupId, Outcome, Problem, Severity, Verdict,
};

/// A report without its hash trees, small enough to hand to a page whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub verdict: Option<Verdict>,
    pub files: Vec<LoadedFile>,
    pub problems: Vec<Problem>,
    pub findings: Vec<Finding>,
    /// The last run's compiles and seconds. The verdict and the findings say the rest.
    pub headline: Option<String>,
    pub timelines: Vec<crate::Timeline>,
    /// How many earlier runs have no timeline, for lack of room.
    pub runs_left_out: usize,
    /// The first compile that the worst finding is about.
    pub leading_compile: Option<CompilePlace>,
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
    /// The compile of each of its lookups, where that is in a timeline's run.
    pub compiles: [Option<CompilePlace>; 2],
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
    /// Of the two sides: A and B for runs, before and after for a what-if.
    pub names: [String; 2],
    pub verdict: Option<Verdict>,
    pub differing: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Comparison {
    /// Each lookup, with its name if there are two.
    pub fn lookups(&self) -> Vec<(Option<&str>, &Lookup)> {
        let [first, second] = &self.names;
        match &self.b {
            Some(b) => vec![(Some(first), &self.a), (Some(second), b)],
            None => vec![(None, &self.a)],
        }
    }

    /// The entry of this name, in each lookup that has it.
    pub fn entries_named(&self, name: &str) -> impl Iterator<Item = &crate::Entry> {
        let lookups = [&self.a].into_iter().chain(&self.b);
        lookups.filter_map(move |it| it.entry_at_any_depth(name))
    }

    pub fn subject(&self) -> Subject {
        Subject {
            a: self.a.id,
            b: self.b.as_ref().map(|lookup| lookup.id),
        }
    }
}
