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
    /// Those of the last run that has any, costliest first.
    pub fn last_functions(&self) -> Vec<&Function> {
        let of_run =
            |run: &Run| Vec::from_iter(self.functions.iter().filter(|it| it.run == run.name));
        self.runs
            .iter()
            .rev()
            .map(of_run)
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// Whether the evidence times more than the compiler.
    pub fn has_phases(&self) -> bool {
        self.functions.iter().any(|it| {
            it.phases
                .trace_seconds
                .or(it.phases.lower_seconds)
                .is_some()
        })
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
pub struct Pair {
    pub a: LookupId,
    pub b: LookupId,
    pub verdict: Verdict,
    /// The entries whose own digests differ, and those that only one side has.
    pub differing: Vec<String>,
    pub findings: Vec<Finding>,
}

/// Input that could not be used. The message has the cause, and the byte offset or JSON path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    pub file: String,
    pub message: String,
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
