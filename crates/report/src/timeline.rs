use serde::{Deserialize, Serialize};

use crate::{ChangeKind, Compile, Section, Subject};

/// The compiles of one run, laid out. With several ranks, those of the slowest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub run: String,
    /// Which rank or process is drawn, if there are several, and which of them alone recompile.
    pub whose: Option<String>,
    /// In seconds.
    pub length: f64,
    /// Why the bars lie end to end, if they are not placed by the clock.
    pub note: Option<String>,
    /// As its framework calls them.
    pub phases: [String; 4],
    /// Costliest first.
    pub lanes: Vec<Lane>,
    pub table: Section,
}

/// A function, or all those that are too small for a lane each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub name: String,
    /// Such as "4 compiles, 27 s".
    pub summary: String,
    pub bars: Vec<Bar>,
}

/// A compile, or several that are too close to be told apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// The places in the run of its first compile and of its last.
    pub first: usize,
    pub last: usize,
    /// The place of the one that it opens: its first recompile, if it has any.
    pub opens: usize,
    pub start: f64,
    pub end: f64,
    /// In the order of [`Phases::NAMES`](crate::Phases::NAMES).
    pub seconds: [f64; 4],
    pub is_repeat: bool,
    /// All of this in words.
    pub label: String,
}

/// The place of a timeline, and that of a compile in its run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompilePlace(pub usize, pub usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCompile {
    pub compile: Compile,
    /// Its lane, if the timeline draws its rank.
    pub lane: Option<usize>,
    /// Such as "compile 2 of 3, against compile 1".
    pub position: String,
    /// Such as "tracing 0.20 s, compiling 3.1 s".
    pub phases: String,
    /// Why it is not the function's only compile, if it is not the first.
    pub reason: Option<String>,
    pub signature: SignatureNode,
    /// If both it and the earlier compile made a lookup.
    pub program: Option<ProgramChange>,
    /// The places in its run of the compiles before and after it in its lane.
    pub neighbours: [Option<usize>; 2],
}

/// A leaf of a signature, or all those whose paths begin alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SignatureNode {
    /// What its path adds to its parent's.
    pub name: String,
    /// With an arrow, if the earlier compile had another.
    pub value: Option<String>,
    /// Set if this value is a reason for the compile.
    pub kind: Option<ChangeKind>,
    pub leaves: usize,
    /// How many of those are reasons.
    pub changed: usize,
    /// Whether the earlier compile had the very same values.
    pub is_same: bool,
    pub children: Vec<SignatureNode>,
    /// The number of children that are not listed.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramChange {
    /// The lookups of the earlier compile and of this one.
    pub subject: Subject,
    /// `None` where the evidence has no program.
    pub differs: Option<bool>,
    /// What differs, in a sentence.
    pub summary: Option<String>,
}
