//! torch.compile: Dynamo's guards within a launch, and the keys of its two caches between launches.

mod about;
mod assemble;
mod causes;
mod guards;
mod key;
mod python;
mod read;
mod view;

use std::collections::HashSet;

use whymiss_explain::Framework;
use whymiss_ingest::Formats;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_model::{About, Artefacts, Assembly, Budget, Chapter, Compile, Inspected, grouped};

pub struct TorchCompile;

impl Framework for TorchCompile {
    fn about(&self) -> &'static About {
        &about::TORCH_COMPILE
    }

    fn formats(&self) -> &'static [Formats] {
        &[Formats {
            binary: &[key::hashed::FORMAT],
            streams: &[read::trace::FORMAT],
            json: &[],
            text: &[|| Box::<read::log::LogReader>::default()],
        }]
    }

    fn chapters(&self) -> &'static [&'static Chapter] {
        &causes::CHAPTERS
    }

    fn assemble(
        &self,
        artefacts: &Artefacts,
        _: &HashSet<String>,
        budget: &mut Budget,
    ) -> Assembly {
        assemble::assemble(artefacts, budget)
    }

    fn operations_by_line(&self, compile: &Compile, _: Option<&Inspected>) -> Vec<(String, usize)> {
        let graph = assemble::attempt_of(compile).and_then(|it| it.graph.as_ref());
        let lines = graph
            .iter()
            .flat_map(|it| &it.operations)
            .filter_map(|it| it.at.as_deref());
        grouped(lines, |it| *it)
            .iter()
            .map(|it| (it[0].into(), it.len()))
            .collect()
    }

    fn reasons(&self, recompiles: &Recompiles) -> Vec<Reason> {
        causes::recompiles::reasons(recompiles)
    }
}
