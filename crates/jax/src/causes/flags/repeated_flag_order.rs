use super::changes::{FlagCase, FlagChange, Route, any};
use crate::prelude::*;

cause! {
    id: "repeated-flag-order",
    severity: Warning,
    title: "A repeated flag's order is not in the key",
    explanation: "The last of two values wins, but flags are sorted before hashing. For a flag \
        that sets no compile option, such as libtpu's, two behaviours share one key.",
    fix: "Give each flag once, and empty the cache.",
    affects: "0.4.25 to 0.12.1",
}

pub fn detect(flags: &mut FlagCase) -> Vec<Finding> {
    let is_hidden = |it: &&FlagChange| {
        it.route == Route::UnhashedOrder && !it.keeps_its_meaning() && flags.case.open.is_empty()
    };
    let finding = |it: &FlagChange| {
        let name = any(&it.uses).name();
        let summary = format!("{name} is given twice, and the value that wins is not in the key.");
        it.shown_in(CAUSE.finding(summary))
    };
    Vec::from_iter(flags.changes.iter().filter(is_hidden).map(finding))
}
