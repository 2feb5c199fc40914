//! The files that PyTorch/XLA and its users write.

pub mod config;
pub mod dump;
pub mod grouping;
pub mod ir;
pub mod listing;
pub mod log;
pub mod metrics;
pub mod proto;
pub mod stack;

use std::rc::Rc;

use whymiss_ingest::text::Reading;
use whymiss_model::Artefact;

fn reading(found: impl IntoIterator<Item = impl Artefact>, faults: Vec<String>) -> Reading {
    let artefacts = found.into_iter().map(|it| Rc::new(it) as _).collect();
    Reading {
        artefacts,
        faults,
        ..Reading::default()
    }
}
