use crate::prelude::*;

cause! {
    id: "argument-renamed",
    severity: Cause,
    title: "An argument was renamed",
    explanation: "AOTAutograd's key holds the names of the inputs. Inductor's does not, and still hits.",
    fix: "Nothing, if the name now stays: this miss happens once.",
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let [a, b] = case.lookups.map(|it| it.attempt.graph.as_ref());
    let (a, b, function) = (&a?.inputs, &b?.inputs, case.function);
    let is_open = case.is_autograd_unexplained() && a.len() == b.len();
    let (old, new) = a.iter().zip(b).find(|(a, b)| is_open && a != b)?;
    case.has_cause = true;
    let summary =
        format!("An input of {function} has another name, so AOTAutograd's cache missed.");
    Some(CAUSE.finding(summary).program("name", [old, new]))
}
