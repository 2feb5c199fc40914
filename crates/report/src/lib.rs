//! The plain data that whymiss hands to its page, its terminal and other programs.
//!
//! The JSON form of [`Report`] is a public format: fields may be added, never changed or removed.

mod compile;
mod cost_table;
mod finding;
mod lookup;
mod overview;
mod problems;
mod section;
mod shared;
mod shared_html;
mod timeline;
mod what_if;

pub use compile::{
    Change, ChangeKind, Compile, CompileId, CompileResult, End, Function, Phases, Run, duration,
    share_of_job,
};
pub use cost_table::cost_table;
pub use finding::{Evidence, EvidenceKind, Finding, Scope, Severity};
pub use lookup::{Entry, Flag, Lookup, LookupId, Outcome, Source, Verification};
pub use overview::{Comparison, Group, LookupRow, Overview, Subject};
pub use problems::fold_problems;
pub use section::{Layout, Row, Section, Sides, Tone, Topic};
pub use shared::{
    SharedAnswer, SharedBar, SharedDigests, SharedFinding, SharedLane, SharedTimeline, SharedTree,
};
pub use timeline::{Bar, CompilePlace, Lane, OpenCompile, ProgramChange, SignatureNode, Timeline};
pub use what_if::{Control, Edit, Setting};

use std::collections::HashSet;

use derive_more::Display;
use serde::{Deserialize, Serialize};

/// The version of the JSON form of [`Report`].
pub const FORMAT: u32 = 1;

/// Everything that was found in the loaded files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// Present when runs were compared.
    pub verdict: Option<Verdict>,
    #[serde(default)]
    pub headline: Headline,
    /// In the order in which they ran.
    #[serde(default)]
    pub runs: Vec<Run>,
    #[serde(default)]
    pub compiles: Vec<Compile>,
    pub lookups: Vec<Lookup>,
    pub pairs: Vec<Pair>,
    /// One for each cause, however many lookups share it. The one that is most needed is first.
    pub findings: Vec<Finding>,
    /// Costliest first.
    #[serde(default)]
    pub functions: Vec<Function>,
    /// Each function's compiles, operations and seconds in the last two runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_and_after: Option<Section>,
    pub problems: Vec<Problem>,
    pub files: Vec<LoadedFile>,
    pub exhibits: Vec<Exhibit>,
}

/// The answer in a sentence or two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    /// The verdict, the wait and the outcomes.
    pub text: String,
    /// The same of the last run alone.
    pub of_last_run: String,
    /// Whether one run shows all its phases and nothing is wrong, so that the text says it all.
    pub says_all: bool,
}

impl Report {
    /// Costliest first.
    pub fn functions_of(&self, run: &Run) -> Vec<&Function> {
        let all = self.functions.iter();
        all.filter(|it| it.run == run.name).collect()
    }

    /// Whether the evidence times more than the compiler.
    pub fn has_phases(&self) -> bool {
        self.functions.iter().any(|it| it.phases.has_front_end())
    }

    /// Each pair, and then each lookup that is in none.
    pub fn trees(&self) -> Vec<Trees<'_>> {
        let lookup = |id: LookupId| &self.lookups[id.0 as usize];
        let trees = Pair::subjects(&self.pairs, self.lookups.len()).map(|(it, pair)| Trees {
            sides: [it.a].into_iter().chain(it.b).map(lookup).collect(),
            verdict: pair.map(|it| it.verdict),
            differing: pair.map_or(&[], |it| &it.differing),
        });
        trees.collect()
    }

    /// Whether the first finding is about this lookup.
    pub fn is_leading(&self, lookup: &Lookup) -> bool {
        let first = self.findings.first();
        first.is_some_and(|it| it.lookups.binary_search(&lookup.id).is_ok())
    }

    pub fn can_use(&self, side: Side) -> bool {
        let mut files = self.files.iter();
        files.any(|it| it.side == side && it.recognised_as.is_some())
    }
}

/// The hash trees of one lookup, or of a pair.
pub struct Trees<'a> {
    pub sides: Vec<&'a Lookup>,
    pub verdict: Option<Verdict>,
    pub differing: &'a [String],
}

impl Trees<'_> {
    pub fn last(&self) -> &Lookup {
        self.sides[self.sides.len() - 1]
    }
}

/// Tables about the inputs as a whole, such as the keys of all ranks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exhibit {
    pub title: String,
    pub sections: Vec<Section>,
}

/// Whether two runs have the same keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Same,
    Different,
    CannotTell,
}

/// Two lookups that stand for the same compile in two runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair<F = Finding> {
    pub a: LookupId,
    pub b: LookupId,
    pub verdict: Verdict,
    /// The entries whose own digests differ, and those that only one side has.
    pub differing: Vec<String>,
    pub findings: Vec<F>,
}

impl<F> Pair<F> {
    /// Each of the pairs, and then each of so many lookups that is in none.
    pub fn subjects(
        all: &[Self],
        lookups: usize,
    ) -> impl Iterator<Item = (Subject, Option<&Self>)> {
        let paired: HashSet<_> = all.iter().flat_map(|it| [it.a, it.b]).collect();
        let ids = (0..lookups as u32).map(LookupId);
        let alone = ids.filter(move |id| !paired.contains(id));
        let pairs = all.iter().map(|it| (it.a, Some(it.b), Some(it)));
        let all = pairs.chain(alone.map(|a| (a, None, None)));
        all.map(|(a, b, pair)| (Subject { a, b }, pair))
    }
}

/// Input that could not be used. The message has the cause, and the byte offset or JSON path.
#[derive(Clone, Debug, Display, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[display("{file}: {message}")]
pub struct Problem {
    pub file: String,
    pub message: String,
}

impl Problem {
    pub fn new(file: impl ToString, message: impl ToString) -> Self {
        let (file, message) = (file.to_string(), message.to_string());
        Self { file, message }
    }
}

/// Which of the two inputs of a comparison a file was given as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    A,
    B,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A file as the user gave it. An archive is one file, however many members it has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoadedFile {
    pub id: FileId,
    pub side: Side,
    pub name: String,
    pub size: u64,
    /// Such as "MLIR bytecode"; `None` if nothing in it could be used.
    pub recognised_as: Option<String>,
}
