//! Compares the size of the last run's work with that of the run before.

use std::collections::HashSet;

use whymiss_report::{Scope, Section, Severity};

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
        let runs = self
            .last_two_runs()
            .filter(|it| it.iter().all(|run| self.is_timed(run)))?;
        Some(before_and_after::table(
            &self.function_changes(runs),
            runs.map(|it| it.extent.wall_seconds),
        ))
    }

    /// A larger program has another key, so what else differs in that key is only a note.
    pub(super) fn add_growth(&mut self) {
        let Some(runs) = self.last_two_runs() else {
            return;
        };
        let framework = runs[1].framework;
        let lines_of = |it: &whymiss_model::Compile| {
            framework.operations_by_line(it, it.lookups.first().and_then(|&id| self.lookup(id)))
        };
        let mut changes = self.function_changes(runs);
        // A cure may well add operations.
        changes.retain(|change| {
            !self.findings.iter().any(|it| {
                it.scope == Scope::Progress && it.functions.iter().any(|it| it == change.name)
            })
        });
        let mut grown = Vec::from_iter(
            changes
                .iter()
                .filter_map(|it| program_grew::detect(it, framework.about(), lines_of)),
        );
        for finding in &mut grown {
            finding.lookups = finding
                .compiles
                .iter()
                .flat_map(|it| self.compiles[it.0 as usize].lookups.clone())
                .collect();
        }
        let concerned = HashSet::<_>::from_iter(grown.iter().flat_map(|it| it.compiles.clone()));
        let is_explained = |id: &whymiss_report::CompileId| {
            concerned.contains(id) || self.compiles[id.0 as usize].is_operation()
        };
        for it in self
            .findings
            .iter_mut()
            .filter(|it| it.scope == Scope::Comparison && !concerned.is_empty())
        {
            if !it.compiles.is_empty() && it.compiles.iter().all(is_explained) {
                (it.severity, it.seconds) = (Severity::Note, None);
            }
        }
        crate::cost::rank(&mut self.findings);
        self.findings.splice(0..0, grown);
    }
}
