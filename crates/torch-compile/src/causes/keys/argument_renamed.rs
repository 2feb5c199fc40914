use whymiss_model::prelude::*;

use super::case::Case;
use crate::key::Cache;

cause! {
    id: "argument-renamed",
    severity: Cause,
    title: "An argument was renamed",
    explanation: "AOTAutograd's key holds the names of the inputs. Inductor's does not, and still hits.",
    fix: "Nothing, if the name now stays: this miss happens once.",
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let is_open =
        !case.is_same_key && !case.has_cause && case.lookups[1].own().cache == Cache::Autograd;
    let [a, b] = case
        .lookups
        .map(|it| it.attempt.graph.as_ref().filter(|_| is_open));
    let (a, b) = (&a?.inputs, &b?.inputs);
    let (old, new) = a
        .iter()
        .zip(b)
        .find(|(a, b)| a != b)
        .filter(|_| a.len() == b.len())?;
    case.has_cause = true;
    let summary = format!(
        "An input of {} has another name, so AOTAutograd's cache missed.",
        case.function()
    );
    Some(CAUSE.finding(summary).program("name", [old, new]))
}
