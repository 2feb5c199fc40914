//! What a scheme gives the rest of the core: artefacts from bytes, then runs from artefacts.

mod artefact;
mod run;
mod scheme;

pub(crate) use artefact::{Artefact, Artefacts, Found, Located, natural_order};
pub(crate) use run::{
    Assembly, Content, Detail, Diagnosis, Exhibit, FIRST_ROWS, Inspected, Run, RunKind, Work,
};
pub(crate) use scheme::{BinaryFormat, Glimpse, JsonFormat, Recognition, Scheme};
