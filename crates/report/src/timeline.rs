use serde::{Deserialize, Serialize};

use crate::{Compile, LookupId, Section};

/// The compiles of one run, laid out. With several ranks, those of the slowest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub run: String,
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
    pub lookup: Option<LookupId>,
    pub start: f64,
    pub end: f64,
    /// In the order of [`Phases::NAMES`](crate::Phases::NAMES).
    pub seconds: [f64; 4],
    pub is_repeat: bool,
    /// All of this in words.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCompile {
    pub compile: Compile,
    /// Such as "tracing 0.20 s, compiling 3.1 s".
    pub phases: String,
    /// Why it is not the function's only compile, if it is not the first.
    pub reason: Option<String>,
    /// Its arguments, beside those of the compile that it repeats.
    pub signature: Section,
    /// The places and lookups of the compiles before and after it in its lane.
    pub neighbours: [Option<(usize, Option<LookupId>)>; 2],
}
