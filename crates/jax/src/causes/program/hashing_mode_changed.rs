use crate::prelude::*;

cause! {
    id: "hashing-mode-changed",
    severity: Cause,
    title: "The program is hashed in another way",
    explanation: "An option that decides what is stripped before hashing is on in only one run.",
    fix: "Give the option the same value in both runs.",
    supersedes: &[&crate::causes::forecasts::locations_in_key::CAUSE],
}

pub fn detect(case: &Case) -> Option<Finding> {
    let recipes = case.parts().map(|it| it.reading.recipe);
    let [a, b] = case.both_have_configs().then_some(recipes)?;
    let facts = case.b.parts.facts();
    let has_pointers = facts.is_some_and(|facts| !facts.pointers.is_empty());
    let option = if a.keep_locations != b.keep_locations {
        INCLUDE_METADATA
    } else if a.pointers != b.pointers && has_pointers {
        REMOVE_PARTITIONER
    } else {
        return None;
    };
    Some(CAUSE.finding(format!("{option} is on in only one run.")))
}
