//! torch.compile: Dynamo's guards within a launch, and the keys of its two caches between launches.

mod about;
mod assemble;
mod causes;
mod guards;
mod key;
mod prelude;
mod python;
mod read;
mod view;

use whymiss_explain::Framework;
use whymiss_ingest::Formats;
use whymiss_model::{About, Assembly, Chapter};

use crate::prelude::*;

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

    fn assemble(&self, found: &Artefacts, _: &HashSet<String>, budget: &mut Budget) -> Assembly {
        assemble::assemble(found, budget)
    }

    fn operations_by_line(&self, compile: &Compile, _: Option<&Inspected>) -> Vec<(String, usize)> {
        let graph = attempt_of(compile).and_then(|it| it.graph.as_ref());
        let operations = graph.iter().flat_map(|it| &it.operations);
        let lines = grouped(operations.filter_map(|it| it.at.as_deref()), |it| *it);
        lines.iter().map(|it| (it[0].into(), it.len())).collect()
    }

    fn reasons(&self, recompiles: &Recompiles) -> Vec<Reason> {
        causes::recompiles::reasons(recompiles)
    }
}
