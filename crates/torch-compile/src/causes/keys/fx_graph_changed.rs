use whymiss_explain::line_diff::{self, Statement};
use whymiss_model::ValueChange;
use whymiss_model::prelude::*;
use whymiss_report::{Row, Tone};

use super::case::{self, Case};
use crate::key::component::GRAPH;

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
    let (a, b, function) = (a?, b?, case.function());
    let lines = line_diff::rows(&case::statements(a), &case::statements(b));
    let is_constant = lines.is_empty() && b.text.contains("_tensor_constant");
    let finding = match is_constant {
        true => CAUSE.finding(format!("A constant tensor in {function} has other values.")),
        false => CAUSE.finding(format!("{function} has another graph in the two launches.")),
    };
    let finding = match traced_changes(case) {
        Some((rows, place)) => place.into_iter().fold(
            line_diff::with_changes(finding, "operation", &rows),
            |all, it| all.place("at", it),
        ),
        // The same code under other flags or inputs.
        None if case.has_cause => return None,
        None if is_constant => {
            let around = |it: &ValueChange| {
                Some((
                    it.name.clone(),
                    words::around_difference(
                        [it.values[0].as_deref()?, it.values[1].as_deref()?],
                        60,
                    ),
                ))
            };
            case::changed_values(a, b)
                .iter()
                .filter_map(around)
                .take(3)
                .fold(finding, |all, (name, values)| all.program(&name, values))
        }
        None => line_diff::with_changes(finding, "operation", &lines),
    };
    case.has_cause = true;
    Some(finding.entry(GRAPH))
}

/// Of Dynamo's graphs, which are in the user's terms, with the first changed line. A new name is no change.
pub fn traced_changes(case: &Case) -> Option<(Vec<Row>, Option<String>)> {
    let [a, b] = case.lookups.map(|it| it.attempt.graph.as_ref());
    let [a, b] = [a?, b?].map(|it| &it.operations);
    let statements = |all: &Vec<crate::read::graph::Operation>| {
        Vec::from_iter(all.iter().map(|it| Statement {
            text: it.text.clone(),
            gist: without_inputs(&it.text),
        }))
    };
    let [old, new] = [a, b].map(statements);
    let first = (0..old.len().max(new.len()))
        .find(|&at| old.get(at).map(|it| &it.gist) != new.get(at).map(|it| &it.gist))?;
    let place = b.get(first).or(a.get(first))?.at.as_deref().map(Into::into);
    Some((line_diff::rows(&old, &new), place))
        .filter(|it| it.0.iter().any(|it| it.tone != Tone::Muted))
}

/// Dynamo names an input after its source, as `l_tokens_`.
fn without_inputs(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .map(|it| {
            if it.starts_with("l_") {
                it.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
            } else {
                it
            }
        })
        .collect()
}
