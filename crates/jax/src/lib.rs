//! JAX: from what was read to runs, causes and views.

mod about;
mod assemble;
mod case;
mod causes;
mod compiles;
mod inspect;
mod prelude;
mod view;

use std::collections::HashSet;

use whymiss_explain::Framework;
use whymiss_ingest::Formats;
use whymiss_model::{About, Chapter};

use crate::prelude::*;

pub struct Jax;

impl Framework for Jax {
    fn about(&self) -> &'static About {
        &about::JAX
    }

    fn formats(&self) -> &'static [Formats] {
        &[
            whymiss_jax_read::LOG_FORMATS,
            whymiss_environment::FORMATS,
            whymiss_jax_read::FORMATS,
        ]
    }

    fn chapters(&self) -> &'static [&'static Chapter] {
        causes::CHAPTERS
    }

    fn assemble(
        &self,
        artefacts: &Artefacts,
        foreign: &HashSet<String>,
        budget: &mut Budget,
    ) -> Assembly {
        assemble::assemble(artefacts, foreign, budget)
    }

    fn reasons(&self, recompiles: &Recompiles) -> Vec<Reason> {
        causes::tracing::reasons(recompiles)
    }

    fn operations_by_line(&self, _: &Compile, lookup: Option<&Inspected>) -> Vec<(String, usize)> {
        let program = lookup.and_then(|it| inspect::lookup_of(it)?.program());
        program.map_or_else(Vec::new, |it| Vec::from_iter(it.operations_by_line()))
    }

    fn compare_calls(&self, signatures: [&Signature; 2]) -> Option<Finding> {
        causes::program::arguments_changed::of_calls(signatures)
    }
}
