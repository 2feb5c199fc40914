use serde::{Deserialize, Serialize};

use crate::{CompileId, Edit, LookupId, duration};

/// A cause, with its evidence and its remedy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Stable, in kebab-case, and listed in `docs/causes.md`.
    pub id: String,
    pub severity: Severity,
    #[serde(default)]
    pub scope: Scope,
    pub summary: String,
    pub advice: String,
    /// The settings that the advice makes, where a what-if can show their effect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// What the remedy would have saved in this run, where the evidence has times.
    #[serde(default)]
    pub seconds: Option<f64>,
    /// What it would save in the next launch, if it would have saved nothing in this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_launch_seconds: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// Other differences that follow from this cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consequences: Vec<String>,
    /// A command that collects the missing evidence or applies the fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The entry of the hash tree that shows more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// The functions that it concerns, costliest first. Operations count only if there is nothing else.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<String>,
    /// The lookups that it concerns; of a pair, the second.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<LookupId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compiles: Vec<CompileId>,
    /// Whose the two values of its evidence are, if not those of runs A and B.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sides: Option<[String; 2]>,
    /// Whether it only repeats the headline, so that people need not be shown it.
    #[serde(skip)]
    pub is_in_headline: bool,
}

/// What a finding speaks of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Run,
    /// Compiles of one function within a run. Its two values are before and after.
    Recompiles,
    /// Two runs. Its two values are those of A and B.
    Comparison,
    /// What has become better since an earlier run.
    Progress,
    /// What only an earlier run had.
    EarlierRun,
    /// How much of the run the inputs show.
    Doubt,
}

impl Finding {
    /// Such as "20 s lost".
    pub fn cost(&self) -> Option<String> {
        Some(match self.seconds {
            Some(lost @ 0.005..) => format!("{} lost", duration(lost)),
            _ => format!("{} at each launch", duration(self.next_launch_seconds?)),
        })
    }
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// What explains a real share of the run's wait, or a wrong hit.
    Cause,
    /// What may miss or hit wrongly next time, or puts the answer in doubt.
    Warning,
    Note,
}

/// One fact behind a finding: a single `value`, or what runs `a` and `b` each have.
///
/// With only one of `a` and `b`, the other run lacks the thing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Evidence {
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<EvidenceKind>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub a: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub b: Option<String>,
    /// The place in the user's source, as `file:line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

impl Evidence {
    /// The one value, or the two with an arrow between them.
    pub fn values(&self) -> String {
        self.values_as(|value| match value {
            None => "(absent)".to_owned(),
            Some("") => "(empty)".to_owned(),
            Some(value) => value.to_owned(),
        })
    }

    pub fn values_as(&self, show: impl Fn(Option<&str>) -> String) -> String {
        match [&self.value, &self.a, &self.b].map(Option::as_deref) {
            [None, None, None] => "changed".into(),
            [None, a, b] => format!("{} → {}", show(a), show(b)),
            [value, ..] => show(value),
        }
    }
}

/// What the values of a piece of evidence are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EvidenceKind {
    /// A flag, a variable or an option, as the user set it.
    Setting,
    /// A field of the compile options or of a topology.
    Field,
    /// A name, a type, a constant or an operation in the program.
    Program,
    /// The version of a package or a driver.
    Version,
    /// A file, a folder, a host or a line.
    Place,
    /// A key or a digest.
    Key,
    /// A line that the framework printed, such as an error.
    Message,
    /// The modules, the run or the ranks that the finding is about.
    Subject,
    /// A count, a time or a sentence of whymiss's own.
    Fact,
}
