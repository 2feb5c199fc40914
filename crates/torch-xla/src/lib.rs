//! PyTorch/XLA's graph hash, which names the entries of its persistent cache.
//!
//! `read` makes artefacts and groups them into processes, `key` joins those into graphs and solves
//! for the parts that are never printed, and `causes` and `view` explain the result.

mod about;
mod assemble;
mod causes;
mod compiles;
mod graph;
mod inspect;
mod key;
mod mixer;
mod prelude;
mod read;
mod releases;
mod view;

use std::collections::HashSet;

use read::{config, dump, listing, log, proto};
use whymiss_explain::Framework;
use whymiss_ingest::Formats;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_model::{About, Artefacts, Assembly, Budget, Chapter};

pub struct TorchXla;

impl Framework for TorchXla {
    fn about(&self) -> &'static About {
        &about::TORCH_XLA
    }

    fn formats(&self) -> &'static [Formats] {
        &[FORMATS]
    }

    fn chapters(&self) -> &'static [&'static Chapter] {
        causes::CHAPTERS
    }

    fn assemble(
        &self,
        artefacts: &Artefacts,
        _: &HashSet<String>,
        budget: &mut Budget,
    ) -> Assembly {
        assemble::assemble(artefacts, budget)
    }

    fn folders(&self, artefacts: &Artefacts) -> HashSet<String> {
        read::grouping::folders(artefacts)
    }

    fn reasons(&self, recompiles: &Recompiles) -> Vec<Reason> {
        Vec::from_iter(causes::alone::graph_keeps_changing::detect(recompiles))
    }
}

const FORMATS: Formats = Formats {
    binary: &[listing::ENTRY_FORMAT, proto::FORMAT],
    streams: &[],
    json: &[config::FORMAT],
    text: &[
        || Box::<dump::DumpReader>::default(),
        || Box::<log::LogReader>::default(),
        || Box::<read::metrics::MetricsReader>::default(),
        || Box::<listing::Listing>::default(),
    ],
};
