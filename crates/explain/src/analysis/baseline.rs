//! Holds the last launch against an earlier one. Seconds are not judged: they vary too much in CI.

use whymiss_model::{CompileLimits, words};
use whymiss_report::Side;

use super::{Analysis, GateResult};
use crate::before_and_after::is_marked;

impl Analysis {
    pub(super) fn check_baseline(&self, limits: &CompileLimits, result: &mut GateResult) {
        let runs = self.last_two_runs();
        let Some(runs) = runs.filter(|it| it.map(|it| it.side) == [Side::A, Side::B]) else {
            return result.doubt("The baseline shows no launch of this framework.");
        };
        if runs[0].extent.has_ended_early() {
            return result.doubt("The baseline's job did not finish.");
        }
        let mut unsized_names = Vec::new();
        for change in self.function_changes(runs) {
            let ([before, after], name) = (change.counts(), change.name);
            let is_more = match change.is_operation {
                true => is_marked(before, after),
                false => after > before && limits.of(name).is_none_or(|most| after > most),
            };
            if is_more {
                let [before, after] = [before, after].map(words::times);
                let text = format!("{name} compiled {after}, and {before} in the baseline.");
                result.fail(text, &change.sides[1]);
            }
            if let Some([before, after]) = change.growth().map(|it| it.map(words::number)) {
                let text = format!("{name} has {after} operations, and {before} in the baseline.");
                result.fail(text, &change.sides[1]);
            }
            if change.operations().contains(&None) && !change.is_operation && before.min(after) > 0
            {
                unsized_names.push(name);
            }
        }
        if !unsized_names.is_empty() {
            let names = words::list(unsized_names, 3);
            result.doubt(format!(
                "The evidence does not show the size of {names}. A capture with IR does."
            ));
        }
    }
}
