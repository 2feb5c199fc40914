//! What a framework gives the rest of whymiss: artefacts, runs of lookups, and findings.

mod advice;
mod artefact;
mod budget;
mod cause;
mod compare;
mod extent;
mod finding;
pub mod paths;
pub mod private;
pub mod rows;
mod run;
pub mod words;

pub use advice::advice_for;
pub use artefact::{Artefact, Artefacts, Fingerprint, Found, Located};
pub use budget::{Budget, LISTED_KEY_SIZE, LOOKUP_SIZE};
pub use cause::{Cause, Chapter};
pub use compare::{ValueChange, agreed, digests_agree, distinct, interned};
pub use extent::{Clock, Extent, Start};
pub use finding::Finding;
pub use run::{
    Assembly, Compiled, Content, Detail, Diagnosis, Exhibit, Framework, Inspected, Program, Run,
    RunKind,
};
pub use whymiss_report::{Evidence, EvidenceKind};

/// What nearly every cause needs.
pub mod prelude {
    pub use whymiss_report::{Outcome, Severity};

    pub use crate::{Cause, Finding, cause, chapter, words};
}
