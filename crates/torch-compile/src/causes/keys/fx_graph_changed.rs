use whymiss_explain::line_diff::{self, Statement};
use whymiss_report::Row;

use crate::key::compare;
use crate::prelude::*;
use crate::read::graph::Operation;

cause! {
    id: "fx-graph-changed",
    severity: Cause,
    title: "The graph changed",
    explanation: "A key holds the graph's code, with every Python value that was baked into it, and the values of its \
        constant tensors.",
    fix: "Pass what differs between launches as a tensor argument, and sort any set that the code loops over.",
    steps: &[Step::IfEdited],
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let [a, b] = case.take(GRAPH)?.sides;
    let (a, b, function) = (a?, b?, case.function);
    let lines = compare::lines(a, b);
    let is_constant = lines.is_empty() && b.text.contains("_tensor_constant");
    let finding = match is_constant {
        true => CAUSE.finding(format!("A constant tensor in {function} has other values.")),
        false => CAUSE.finding(format!("{function} has another graph in the two launches.")),
    };
    let finding = match traced_changes(case) {
        Some((rows, place)) => {
            let finding = line_diff::with_changes(finding, "operation", &rows);
            place.iter().fold(finding, |all, it| all.place("at", &**it))
        }
        // The same code under other flags or inputs.
        None if case.has_cause => return None,
        None if is_constant => {
            let around = |ValueChange { name, values }| {
                let [a, b] = values;
                Some((name, words::around_difference([&a?, &b?], 60)))
            };
            let shown = compare::values(a, b).into_iter().filter_map(around).take(3);
            shown.fold(finding, |all, (name, values)| all.program(&name, values))
        }
        None => line_diff::with_changes(finding, "operation", &lines),
    };
    case.has_cause = true;
    Some(finding.entry(GRAPH))
}

/// Of Dynamo's graphs, which are in the user's terms, with the first changed line. A new name is no change.
pub fn traced_changes(case: &Case) -> Option<(Vec<Row>, Option<Rc<str>>)> {
    let [a, b] = case.lookups.map(|it| it.attempt.graph.as_ref());
    let [a, b] = [a?, b?].map(|it| &it.operations);
    let [old, new] = [a, b].map(|all| Vec::from_iter(all.iter().map(statement)));
    let pairs = old.iter().zip(&new);
    let first = pairs.take_while(|(old, new)| old.gist == new.gist).count();
    let place = b.get(first).or(a.get(first))?.at.clone();
    Some((line_diff::rows(&old, &new), place))
}

/// Dynamo names an input after its source, as `l_tokens_`. The gist leaves that out.
fn statement(operation: &Operation) -> Statement {
    let words = operation.text.split_inclusive(|c| !python::is_in_name(c));
    let gist = words.map(|it| match it.starts_with("l_") {
        true => it.trim_start_matches(python::is_in_name),
        false => it,
    });
    let (text, gist) = (operation.text.clone(), gist.collect());
    Statement { text, gist }
}
