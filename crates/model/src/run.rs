//! Runs, with their compiles and lookups.

use std::any::Any;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use whymiss_report::{Control, Edit, Lookup, Problem, Row, Section};

use crate::{Compile, Extent, Finding, Remedy};

/// What every layer may know of a framework.
pub struct About {
    /// As in [`Lookup::framework`].
    pub id: &'static str,
    /// As its makers write it.
    pub name: &'static str,
    /// The one that a job imports.
    pub package: &'static str,
    /// What whymiss reads of it, for telling a user whose input held nothing.
    pub inputs: &'static [&'static str],
    pub phases: [&'static str; 4],
    /// False if its keys are Python objects.
    pub is_hashed: bool,
    /// Collects enough evidence to explain a lookup.
    pub capture_command: &'static str,
    /// How to make its persistent cache store every compile.
    pub advice_to_store_all: &'static str,
    /// How to keep a program small as its layers multiply.
    pub advice_for_growth: &'static str,
    /// False if each rank stores its own entries, and so may well have keys of its own.
    pub ranks_share_keys: bool,
    /// What to tell ranks whose keys or outcomes differ, if they do not share one cache.
    pub advice_for_ranks: Option<&'static str>,
}

/// What one framework made of one side's artefacts.
#[derive(Default)]
pub struct Assembly {
    pub runs: Vec<Run>,
    /// Those that are about no single run.
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
    /// Why lookups may be missing.
    pub losses: Vec<Problem>,
    pub exhibits: Vec<Exhibit>,
}

/// One launch of a program, with all its ranks.
pub struct Run {
    pub name: String,
    pub kind: RunKind,
    /// The file or folder that it was read from. Launches with one origin are always compared.
    pub origin: String,
    pub extent: Extent,
    /// Those of one process are in order. The ids in them, and in `findings`, are places in this run.
    pub compiles: Vec<Compile>,
    pub lookups: Vec<Inspected>,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunKind {
    Launch,
    /// A few compiles that a warning tells of, from a launch of which no more is known.
    Excerpt,
    /// The contents of a cache folder, which many launches may have filled.
    Store,
}

/// A lookup with all that is known about it.
pub struct Inspected {
    pub framework: &'static About,
    /// Its `id` and `run` are filled in after assembly.
    pub lookup: Lookup,
    pub program: Program,
    /// What can be said of it alone.
    pub findings: Vec<Finding>,
    pub detail: Rc<dyn Detail>,
}

/// What a framework can work out about its own lookups, when asked. Only those of one framework are
/// ever paired.
pub trait Detail: Any {
    /// What an entry holds, or how it changed from this lookup to `later`.
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section>;

    /// Why the keys of a pair differ in these entries, or what equal keys hide.
    fn explain(&self, later: &dyn Detail, differing: &[String]) -> Vec<Finding>;

    /// Why `later` has this lookup's key but another program, or its program but another key.
    fn diagnose(&self, _later: &dyn Detail) -> Option<Diagnosis> {
        None
    }

    /// Rows of a section that counts more rows than it holds.
    fn printed_rows(&self, _entry: &str, _: Range<usize>) -> Option<Vec<Row>> {
        None
    }

    fn hashed_bytes(&self, _entry: &str) -> Option<Rc<Vec<u8>>> {
        None
    }

    /// What the digest of an entry without hashed bytes is made of.
    fn pieces(&self, _entry: &str) -> Option<Section> {
        None
    }

    fn controls(&self) -> Vec<Control> {
        Vec::new()
    }

    /// The lookup that a rerun with these edits would make. `None` if it has no settings.
    fn predict(&self, _: &[Edit]) -> Option<Result<Inspected, Problem>> {
        None
    }
}

impl dyn Detail {
    pub fn of<T: Detail>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }
}

/// What a lookup asked its cache for.
#[derive(Clone, Default)]
pub struct Program {
    /// Which of its framework's caches it asked. Only lookups of one are paired.
    pub cache: &'static str,
    /// Equal for lookups of one program, whatever else is in their keys.
    pub digest: Option<String>,
    /// Likely to be equal for a program and a renamed or slightly edited version of it.
    pub outline: Option<u64>,
    /// Of the types of its arguments. Programs that differ in this have different keys.
    pub signature: Option<u64>,
    /// Which of its run's caches it consulted, if that cache does not outlive the run.
    pub table: Option<(usize, u64)>,
    /// Present where the inputs show more of the program than the key covers.
    pub content: Option<Content>,
}

#[derive(Clone)]
pub struct Content {
    /// Digests of different notations cannot be compared.
    pub notation: &'static str,
    pub digest: String,
    /// The entry whose sections show the program.
    pub entry: &'static str,
    /// False if equal programs may have different digests, as when the digest is of an address.
    pub is_conclusive: bool,
}

/// A sentence to add to a finding of the audit, and the fix that goes with it.
pub struct Diagnosis {
    pub reason: &'static str,
    pub advice: Remedy,
}

/// Tables about the inputs as a whole, made when they are looked at.
pub struct Exhibit {
    pub title: String,
    pub sections: Box<dyn Fn() -> Vec<Section>>,
}

impl Program {
    pub fn outline_of(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
        let mut hasher = DefaultHasher::new();
        parts.into_iter().for_each(|part| part.hash(&mut hasher));
        hasher.finish()
    }
}

impl Assembly {
    pub fn lookups(&self) -> impl Iterator<Item = &Inspected> {
        self.runs.iter().flat_map(|run| &run.lookups)
    }

    pub fn exhibit(&mut self, title: &str, sections: impl Fn() -> Vec<Section> + 'static) {
        let (title, sections) = (title.to_owned(), Box::new(sections));
        self.exhibits.push(Exhibit { title, sections });
    }
}

impl Run {
    /// One that is named after its origin.
    pub fn new(origin: &str, kind: RunKind, lookups: Vec<Inspected>) -> Self {
        let (name, origin) = (origin.to_owned(), origin.to_owned());
        Self {
            name,
            kind,
            origin,
            extent: Extent::default(),
            compiles: Vec::new(),
            findings: Vec::new(),
            lookups,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lookups.is_empty() && self.compiles.is_empty()
    }
}

impl Inspected {
    pub fn new(framework: &'static About, mut lookup: Lookup, detail: impl Detail) -> Self {
        (lookup.framework, lookup.framework_name) = (framework.id.into(), framework.name.into());
        lookup.is_hashed = framework.is_hashed;
        Self {
            framework,
            lookup,
            program: Program::default(),
            findings: Vec::new(),
            detail: Rc::new(detail),
        }
    }

    /// Its findings, each marked as being about this lookup.
    pub fn own_findings(&self) -> impl Iterator<Item = Finding> {
        let findings = self.findings.iter().cloned();
        findings.map(|finding| finding.about([self.lookup.id]))
    }

    pub fn predict(&self, edits: &[Edit]) -> Result<Self, Problem> {
        const REFUSAL: &str = "this lookup has no setting whose effect can be predicted";
        let rerun = self.detail.predict(edits);
        rerun.unwrap_or_else(|| Err(Problem::new("what-if", REFUSAL)))
    }
}
