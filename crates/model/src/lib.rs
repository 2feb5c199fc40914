//! What a framework gives the rest of whymiss: artefacts, runs of compiles and lookups, and findings.

mod artefact;
mod budget;
mod cause;
mod compare;
mod compile;
mod difference;
mod extent;
mod finding;
mod limits;
pub mod paths;
pub mod private;
pub mod recompiles;
mod remedy;
pub mod rows;
mod run;
mod signature;
pub mod words;

pub use artefact::{Artefact, Artefacts, Description, Fingerprint, Found, Located};
pub use budget::{Budget, LISTED_KEY_SIZE, LOOKUP_SIZE};
pub use cause::{Cause, Chapter};
pub use compare::{ValueChange, agreed, digests_agree, distinct, grouped, interned, longest};
pub use compile::{
    CacheUse, Compile, Earlier, Function, LibraryCall, Manner, Owner, counts, of_slowest_rank,
    total,
};
pub use difference::{Difference, aligned};
pub use extent::{Clock, Extent, Start};
pub use finding::Finding;
pub use limits::CompileLimits;
pub use remedy::{Remedy, Step};
pub use run::{
    About, Assembly, Content, Detail, Diagnosis, Exhibit, Inspected, Program, Run, RunKind,
};
pub use signature::{Array, Leaf, Plain, Signature, Value};
pub use whymiss_chapter::chapter;
pub use whymiss_report::{Evidence, EvidenceKind};

/// What nearly every cause needs.
pub mod prelude {
    pub use itertools::Itertools as _;
    pub use whymiss_release::since;
    pub use whymiss_report::{Outcome, Scope, Severity};

    pub use crate::{Cause, Finding, Remedy, Step, cause, chapter, words};
}
