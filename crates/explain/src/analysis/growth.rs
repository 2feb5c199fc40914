//! Compares the size of the last run's work with that of the run before.

use std::collections::HashSet;

use whymiss_model::Compile;
use whymiss_report::{CompileId, Scope, Section};

use super::{Analysis, PlacedRun};
use crate::before_and_after::{self, FunctionChange};
use crate::causes::program_grew;

impl Analysis {
    /// The last run, after the one that it is compared with.
    pub(super) fn last_two_runs(&self) -> Option<[&PlacedRun; 2]> {
        let last = self.last_run()?;
        Some([&self.runs[last.follows?], last])
    }

    pub(super) fn function_changes(&self, runs: [&PlacedRun; 2]) -> Vec<FunctionChange<'_>> {
        before_and_after::of(runs.map(|it| self.compiles_of(it)))
    }

    /// `None` unless both runs are timed.
    pub(super) fn before_and_after(&self) -> Option<Section> {
        let runs = self.last_two_runs()?;
        let walls = runs.map(|it| it.extent.wall_seconds);
        let are_timed = runs.iter().all(|it| self.is_timed(it));
        are_timed.then(|| before_and_after::table(&self.function_changes(runs), walls))
    }

    /// A larger program has another key, so what else differs in that key is only a note.
    pub(super) fn add_growth(&mut self) {
        let Some(runs) = self.last_two_runs() else {
            return;
        };
        let framework = runs[1].framework;
        let lines_of = |it: &Compile| {
            framework.operations_by_line(it, it.lookups.first().and_then(|&id| self.lookup(id)))
        };
        // A cure may well add operations.
        let progress = self
            .findings
            .iter()
            .filter(|it| it.scope == Scope::Progress);
        let cured: HashSet<_> = progress
            .flat_map(|it| &it.functions)
            .map(|it| &**it)
            .collect();
        let mut changes = self.function_changes(runs);
        changes.retain(|it| !cured.contains(it.name));
        let detect = |it| program_grew::detect(it, framework.about(), lines_of);
        let mut grown = Vec::from_iter(changes.iter().filter_map(detect));
        grown.iter_mut().for_each(|it| self.add_lookups(it));
        let concerned: HashSet<_> = grown.iter().flat_map(|it| it.compiles.clone()).collect();
        let is_explained =
            |id: &CompileId| concerned.contains(id) || self.compiles[id.0 as usize].is_operation();
        for it in self.findings.iter_mut().filter(|_| !concerned.is_empty()) {
            let is_of_key = it.scope == Scope::Comparison && !it.compiles.is_empty();
            if is_of_key && it.compiles.iter().all(is_explained) {
                it.make_note();
            }
        }
        crate::cost::rank(&mut self.findings);
        self.findings.splice(0..0, grown);
    }
}
