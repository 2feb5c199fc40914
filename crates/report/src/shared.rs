//! The answer as it is passed on: masked text, and nothing of the files. Links store it, so its
//! fields may be added to, never changed or removed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SharedAnswer {
    pub headline: String,
    pub findings: Vec<SharedFinding>,
    pub timelines: Vec<SharedTimeline>,
    /// For each function: its name, and its compiles, operations and seconds in the two runs.
    pub before_and_after: Vec<Vec<String>>,
    pub trees: Vec<SharedTree>,
    /// What was left out, or could not be read.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedFinding {
    pub severity: crate::Severity,
    pub summary: String,
    pub cost: Option<String>,
    /// Each label with its values.
    pub evidence: Vec<[String; 2]>,
    pub advice: String,
    pub command: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedTimeline {
    pub run: String,
    /// Which rank it draws, if there are several.
    #[serde(default)]
    pub whose: Option<String>,
    /// In seconds.
    pub length: f64,
    pub lanes: Vec<SharedLane>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedLane {
    pub name: String,
    pub summary: String,
    pub bars: Vec<SharedBar>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedBar {
    pub start: f64,
    pub end: f64,
    pub is_recompile: bool,
    pub label: String,
}

/// Of one lookup, or of a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedTree {
    pub title: String,
    /// The entries in hashing order, and then the key.
    pub rows: Vec<SharedDigests>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedDigests {
    pub name: String,
    /// For each side, the digest and where it came from.
    pub sides: Vec<[String; 2]>,
    pub differs: bool,
}
