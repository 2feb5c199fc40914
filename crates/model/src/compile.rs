//! One compile: all that happens between a call and its executable.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use whymiss_report::{CompileId, CompileResult, LookupId, Phases};

use crate::{Difference, Signature, longest};

#[derive(Clone, Default)]
pub struct Compile {
    /// A framework gives ids that are places in the run. They become places in the report.
    pub id: CompileId,
    pub lookups: Vec<LookupId>,
    pub function: Rc<Function>,
    pub rank: Option<u32>,
    /// Tells the workers of one rank apart.
    pub process: u32,
    /// Counts the times that its process emptied its caches on purpose, as before a test.
    pub era: u32,
    /// Whether it is from before the run, and is there only for later ones to be compared with.
    pub is_remembered: bool,
    /// The user's own line, as `file:line`.
    pub called_at: Option<Rc<str>>,
    /// The library that made the call for that line, if one did.
    pub through: Option<Rc<LibraryCall>>,
    /// In seconds, on a clock of the run's own.
    pub start: Option<f64>,
    pub phases: Phases,
    /// What a hit would have saved, where that is not just the compiler's phase.
    pub savable_seconds: Option<f64>,
    pub result: CompileResult,
    pub cache: CacheUse,
    pub manner: Manner,
    /// How many other compiles it stands for, where the evidence gives only their sum.
    pub others: u32,
    pub signature: Option<Rc<Signature>>,
    /// The reasons that the framework gave itself. They replace those of the signature, or with
    /// an `entry` add to them.
    pub stated: Option<Rc<Vec<Difference>>>,
    /// Its number among its function's, where the framework states a reason against each of them.
    pub entry: Option<u32>,
    /// How many its program has.
    pub operations: Option<u32>,
    /// Equal for equal programs.
    pub program: Option<u64>,
    /// Whether its function object comes from a place that has made one before, which was used.
    pub is_made_again: Option<bool>,
    /// Whatever else its framework's causes need.
    pub notes: Option<Rc<dyn Any>>,
    /// `explain` finds it.
    pub earlier: Option<Earlier>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Function {
    /// As the user's Python has it.
    pub name: Rc<str>,
    pub defined_at: Option<Rc<str>>,
    /// Compiles are compared only within one form, such as that under `vmap`.
    pub form: Option<Rc<str>>,
    /// Where the framework compiles a function in pieces, which later one this is.
    pub part: Option<u32>,
    pub owner: Owner,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Owner {
    #[default]
    User,
    /// With the name of its package.
    Library(Rc<str>),
    /// It is an operation or a small helper that runs outside any compiled function.
    Framework,
}

#[derive(Debug, PartialEq)]
pub struct LibraryCall {
    pub package: Rc<str>,
    /// What the user called, such as `MCMC.run`.
    pub call: Rc<str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Manner {
    #[default]
    Called,
    /// The user asked for the compile, before any call.
    AheadOfTime,
    /// It belongs to the function's last compile, as a backward pass does to its forward pass.
    Sequel,
    /// The framework compiles again by design, as it does once it has a profile.
    ByDesign,
}

/// What the persistent cache could do for a compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheUse {
    #[default]
    Unknown,
    /// The evidence does not say, and by default so quick a compile is not stored.
    MaybeDeclined,
    /// It is too quick or too small to be stored.
    Declined,
    /// There is no cache, or it is off.
    Absent,
    /// The job has none, and `--twice` lent it one.
    Lent,
    Present,
}

/// The earlier compile of the function that is most like this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Earlier {
    pub id: CompileId,
    /// False if the later one is intended.
    pub is_repeated: bool,
}

impl Compile {
    pub fn of(name: &str) -> Self {
        let mut compile = Self::default();
        Rc::make_mut(&mut compile.function).name = name.into();
        compile
    }

    /// Compiles in different lanes run side by side. The workers of a rank may run in turn.
    pub fn lane(&self) -> (Option<u32>, u32) {
        (self.rank, self.rank.map_or(self.process, |_| 0))
    }

    pub fn is_served(&self) -> bool {
        self.result == CompileResult::Served
    }

    pub fn gave_up(&self) -> bool {
        self.result == CompileResult::GaveUp
    }

    /// Whether no persistent cache would have stored it.
    pub fn is_uncached(&self) -> bool {
        matches!(self.cache, CacheUse::Absent | CacheUse::Declined)
    }

    pub fn is_operation(&self) -> bool {
        self.function.owner == Owner::Framework
    }

    pub fn repeats(&self) -> Option<CompileId> {
        self.earlier.filter(|it| it.is_repeated).map(|it| it.id)
    }

    pub fn seconds(&self) -> f64 {
        self.phases.total()
    }

    pub fn notes<T: Any>(&self) -> Option<&T> {
        self.notes.as_deref()?.downcast_ref()
    }

    /// False if the framework gave reasons against other compiles only, and there is no signature.
    pub fn can_be_compared_with(&self, earlier: &Self) -> bool {
        match (&self.stated, self.entry, &self.signature) {
            (Some(all), Some(_), None) => all.iter().any(|it| it.against == earlier.entry),
            _ => true,
        }
    }

    /// Why `earlier` did not serve.
    pub fn differences(&self, earlier: &Self) -> Vec<Difference> {
        let mut found = match (&self.stated, &earlier.signature, &self.signature) {
            _ if self.manner == Manner::Sequel => return Vec::new(),
            (Some(stated), ..) if self.entry.is_none() => return stated.to_vec(),
            (_, Some(a), Some(b)) => a.differences(b),
            _ => Vec::new(),
        };
        let stated = self.stated.iter().flat_map(|it| it.iter());
        let stated = stated.filter(|it| it.against == earlier.entry);
        let news = stated.filter(|it| !found.iter().any(|known| known.overlaps(it)));
        found.extend(news.cloned().collect::<Vec<_>>());
        found
    }
}

/// How often they compiled, and how often the persistent cache served.
pub fn counts<'a>(compiles: impl IntoIterator<Item = &'a Compile>) -> [usize; 2] {
    let mut counts = [0; 2];
    let compiles = compiles.into_iter();
    for it in compiles.filter(|it| !it.gave_up() && !it.is_remembered) {
        counts[usize::from(it.is_served())] += 1 + it.others as usize;
    }
    counts
}

/// Hits count too, or a warm cache would hide a recompile.
pub fn total<'a>(compiles: impl IntoIterator<Item = &'a Compile>) -> usize {
    counts(compiles).iter().sum()
}

/// Those of the rank that waited longest. The others compile beside it, so their time does not add up.
pub fn of_slowest_rank(compiles: &[Compile]) -> Vec<&Compile> {
    let mut totals = BTreeMap::<_, f64>::new();
    for compile in compiles {
        *totals.entry(compile.lane()).or_default() += compile.seconds();
    }
    let lane = longest(totals, |it| it.1).map(|it| it.0);
    let all = compiles.iter();
    all.filter(|it| Some(it.lane()) == lane).collect()
}
