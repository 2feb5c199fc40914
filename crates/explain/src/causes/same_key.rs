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
    let (more, advice) = match later.outcome {
        Outcome::Unknown | Outcome::Miss => {
            return CAUSE.finding("The key is the same in both runs.");
        }
        Outcome::Hit => (", and the second run hit", "Nothing needs to change."),
        _ => ("", "The key needs no change."),
    };
    let finding = CAUSE.finding(format!("The key is the same in both runs{more}."));
    finding.advice(advice).in_headline()
}
