use std::rc::Rc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::LookupId;

/// All the compiles of one function in one run. With several ranks, those of the slowest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// As Python has it, with no `jit(...)` around it.
    pub name: String,
    pub run: String,
    /// The times that XLA compiled it, as far as the evidence shows.
    pub compiles: u64,
    /// The times that the persistent cache served it.
    pub hits: u64,
    /// Of its largest program.
    #[serde(default)]
    pub operations: Option<u32>,
    #[serde(flatten)]
    pub phases: Phases,
    /// Whether it is one of the framework's own operations, run outside any jitted function.
    pub is_operation: bool,
}

/// `None` where the evidence does not time a phase, or there was none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Phases {
    pub trace_seconds: Option<f64>,
    pub lower_seconds: Option<f64>,
    pub compile_seconds: Option<f64>,
    pub read_seconds: Option<f64>,
}

/// A compile's place in [`Report::compiles`](crate::Report).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct CompileId(pub u32);

/// One launch of a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub name: String,
    pub end: End,
    /// From the job's start to its end, where a capture has them.
    #[serde(default)]
    pub wall_seconds: Option<f64>,
    /// What its framework calls the phases, in the order of [`Phases::each`].
    pub phases: [String; 4],
}

/// Worst last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum End {
    Finished,
    /// A log does not say, nor does an older capture.
    #[default]
    Unknown,
    Failed,
    Killed,
}

/// All that happens between a call and its executable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compile {
    pub id: CompileId,
    pub run: Rc<str>,
    pub rank: Option<u32>,
    pub function: Rc<str>,
    /// The user's own line, as `file:line`.
    pub called_at: Option<Rc<str>>,
    /// In seconds, on a clock of the run's own.
    pub start: Option<f64>,
    pub phases: Phases,
    pub result: CompileResult,
    pub lookups: Vec<LookupId>,
    /// The earlier compile that should have served, if this is a needless recompile.
    pub repeats: Option<CompileId>,
    pub changes: Vec<Change>,
    /// The same compile in the run that this one is compared with.
    pub partner: Option<CompileId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CompileResult {
    #[default]
    Compiled,
    /// By the persistent cache.
    Served,
    Failed,
    /// The evidence ends first.
    Unfinished,
    /// The framework met its limit on recompiles, and ran the function uncompiled.
    GaveUp,
}

/// One leaf of a signature that differs. A side that lacks the leaf has `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: Rc<str>,
    pub kind: ChangeKind,
    pub a: Option<Rc<str>>,
    pub b: Option<Rc<str>>,
}

/// In the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// The compiled function is another object.
    Function,
    Shape,
    Dtype,
    /// A value that is compared by equality.
    Static,
    /// An object that is compared by identity.
    Object,
    /// A container, its keys or its length.
    Structure,
    WeakType,
    Placement,
    /// An option or a context manager.
    Context,
    /// A switch such as that between training and evaluation.
    Mode,
    /// What the framework said in words that whymiss does not know.
    Other,
}

impl Phases {
    pub const NAMES: [&str; 4] = ["tracing", "lowering", "compiling", "reading"];

    /// In the order of [`NAMES`](Self::NAMES).
    pub fn each(self) -> [Option<f64>; 4] {
        [
            self.trace_seconds,
            self.lower_seconds,
            self.compile_seconds,
            self.read_seconds,
        ]
    }

    /// Such as "tracing 0.20 s, compiling 3.1 s".
    pub fn in_words(self, names: [&str; 4]) -> String {
        let timed = self.each().into_iter().zip(names);
        let mut parts = timed.filter_map(|(it, name)| Some(format!("{name} {}", duration(it?))));
        parts.join(", ")
    }

    pub fn total(self) -> f64 {
        let timed = self.each().into_iter().flatten();
        timed.fold(0.0, |sum, it| sum + it)
    }

    /// Whether what comes before the compiler is timed too.
    pub fn has_front_end(self) -> bool {
        self.trace_seconds.or(self.lower_seconds).is_some()
    }
}

impl std::iter::Sum for Phases {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let add = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).sum1();
        all.fold(Self::default(), |a, b| Self {
            trace_seconds: add(a.trace_seconds, b.trace_seconds),
            lower_seconds: add(a.lower_seconds, b.lower_seconds),
            compile_seconds: add(a.compile_seconds, b.compile_seconds),
            read_seconds: add(a.read_seconds, b.read_seconds),
        })
    }
}

impl Change {
    pub fn values(&self) -> [&str; 2] {
        [&self.a, &self.b].map(|it| it.as_deref().unwrap_or("absent"))
    }
}

/// "0.04 s", "2.5 s", "27 s", "5 min 24 s".
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.995 => format!("{seconds:.2} s"),
        ..9.95 => format!("{seconds:.1} s"),
        ..119.5 => format!("{whole} s"),
        ..3599.5 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

/// "47% of the job's 9.0 s".
pub fn share_of_job(seconds: f64, wall_seconds: f64) -> String {
    let percent = (100.0 * seconds / wall_seconds).min(100.0);
    format!("{percent:.0}% of the job's {}", duration(wall_seconds))
}
