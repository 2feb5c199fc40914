use whymiss_model::prelude::*;
use whymiss_report::Lookup;

cause! {
    id: "same-key",
    severity: Note,
    title: "Same key",
    explanation: "Both runs computed the same key, so the key is not why anything was compiled.",
    fix: "If the second run compiled all the same, check that the first one wrote its entry and \
        that both use one cache directory.",
}

pub fn finding(later: &Lookup) -> Finding {
    match later.outcome {
        Outcome::Unknown | Outcome::Miss => CAUSE.finding("The key is the same in both runs."),
        Outcome::Hit => CAUSE
            .finding("The key is the same in both runs, and the second run hit.")
            .advice("Nothing needs to change.")
            .in_headline(),
        _ => CAUSE
            .finding("The key is the same in both runs.")
            .advice("The key needs no change.")
            .in_headline(),
    }
}
