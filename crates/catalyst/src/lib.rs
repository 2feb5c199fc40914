//! Catalyst's cache of lowered functions: a Python dict that lives for one lowering.

mod about;
mod assemble;
mod causes;
mod inspect;
mod key;
mod read;
mod releases;
mod view;

use std::collections::HashSet;

use whymiss_explain::Framework;
use whymiss_ingest::Formats;
use whymiss_model::{About, Artefacts, Assembly, Budget, Chapter};

pub struct Catalyst;

impl Framework for Catalyst {
    fn about(&self) -> &'static About {
        &about::CATALYST
    }

    fn formats(&self) -> &'static [Formats] {
        &[Formats {
            binary: &[],
            streams: &[],
            json: &[read::events::FORMAT],
            text: &[],
        }]
    }

    fn chapters(&self) -> &'static [&'static Chapter] {
        static CHAPTERS: [&Chapter; 1] = [&causes::CHAPTER];
        &CHAPTERS
    }

    fn assemble(
        &self,
        artefacts: &Artefacts,
        _: &HashSet<String>,
        budget: &mut Budget,
    ) -> Assembly {
        assemble::assemble(artefacts, budget)
    }
}
