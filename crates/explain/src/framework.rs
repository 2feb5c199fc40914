//! A framework, as the rest of whymiss knows it.

use std::collections::HashSet;

use whymiss_ingest::Formats;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_model::{
    About, Artefacts, Assembly, Budget, Chapter, Compile, Finding, Inspected, Signature,
};

pub trait Framework: Sync {
    fn about(&self) -> &'static About;

    fn formats(&self) -> &'static [Formats];

    fn chapters(&self) -> &'static [&'static Chapter];

    /// The runs among the artefacts of one side. Settings that are pasted in one of the `foreign`
    /// folders belong to another framework.
    fn assemble(
        &self,
        artefacts: &Artefacts,
        foreign: &HashSet<String>,
        budget: &mut Budget,
    ) -> Assembly;

    /// The folders whose settings are this framework's.
    fn folders(&self, _: &Artefacts) -> HashSet<String> {
        HashSet::new()
    }

    /// All the reasons for them, each with its remedy. With none, they count as intended.
    fn reasons(&self, _: &Recompiles) -> Vec<Reason> {
        Vec::new()
    }

    /// For each `file:line`, how many operations of a compile's program it made.
    fn operations_by_line(
        &self,
        _: &Compile,
        _first_lookup: Option<&Inspected>,
    ) -> Vec<(String, usize)> {
        Vec::new()
    }

    /// Why two runs' compiles of one function cannot have one key, where neither shows its key.
    fn compare_calls(&self, _: [&Signature; 2]) -> Option<Finding> {
        None
    }
}
