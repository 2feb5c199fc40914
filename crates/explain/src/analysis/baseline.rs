//! Holds the last launch against an earlier one. Seconds are not judged: they vary too much in CI.

use whymiss_model::{CompileLimits, words};
use whymiss_report::Side;

use super::{Analysis, GateResult};
use crate::before_and_after::is_marked;

impl Analysis {
    pub(super) fn check_baseline(&self, limits: &CompileLimits, result: &mut GateResult) {
        let Some(runs) = self
            .last_two_runs()
            .filter(|it| it[0].side == Side::A && it[1].side == Side::B)
        else {
            return result
                .doubts
                .push("The baseline shows no launch of this framework.".into());
        };
        if runs[0].extent.has_ended_early() {
            return result
                .doubts
                .push("The baseline's job did not finish.".into());
        }
        let mut unsized_names = Vec::new();
        for change in self.function_changes(runs) {
            let ([before, after], name) = (change.counts(), change.name);
            let is_more = match change.is_operation {
                true => is_marked(before, after),
                false => after > before && limits.of(name).is_none_or(|most| after > most),
            };
            let failures = result.failures.len();
            if is_more {
                let baseline = if before == 0 {
                    "not at all".into()
                } else {
                    words::times(before)
                };
                result.failures.push(format!(
                    "{name} compiled {}, and {baseline} in the baseline.",
                    words::times(after)
                ));
            }
            match change.operations() {
                [Some(before), Some(after)] if change.has_grown() => {
                    result.failures.push(format!(
                        "{name} has {} operations, and {} in the baseline.",
                        words::number(after),
                        words::number(before)
                    ));
                }
                [Some(_), Some(_)] => {}
                _ if change.is_operation || before == 0 || after == 0 => {}
                _ => unsized_names.push(name),
            }
            result.compiles.extend(
                change.sides[1]
                    .iter()
                    .map(|it| it.id)
                    .filter(|_| result.failures.len() > failures),
            );
        }
        if !unsized_names.is_empty() {
            let names = words::list(unsized_names, 3);
            result.doubts.push(format!(
                "The evidence does not show the size of {names}. A capture with IR does."
            ));
        }
    }
}
