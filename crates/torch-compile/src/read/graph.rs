//! The graph that Dynamo traced, with the user's line for each operation.

use std::rc::Rc;

use crate::python;

#[derive(Default)]
pub struct Graph {
    /// Such as `x` and `self.fc.weight`.
    pub inputs: Vec<String>,
    pub operations: Vec<Operation>,
    /// Of the operations, and of the types of all values.
    pub digest: u64,
}

pub struct Operation {
    pub at: Option<Rc<str>>,
    /// Such as `mul = sin * 2.0`.
    pub text: String,
}

impl Graph {
    /// From the text of `print_readable()`.
    pub fn parse(text: &str, inputs: Vec<String>) -> Self {
        let (mut operations, mut at, mut typed) = (Vec::new(), None::<Rc<str>>, Vec::new());
        for line in text.lines().map(str::trim) {
            if let Some(comment) = line.strip_prefix('#') {
                let place = comment
                    .strip_prefix(" File: ")
                    .and_then(|it| it.split(" in ").next());
                at = place
                    .map(Into::into)
                    .or(at.filter(|_| !comment.contains("No stacktrace")));
                continue;
            }
            let statement = line.split(";  ").next().unwrap_or(line);
            typed.push(statement);
            let assignment = python::split_once(statement, " = ")
                .filter(|it| it.1.contains(['(', ' ', '[', '.']));
            operations.extend(assignment.map(|(name, value)| Operation {
                at: at.clone(),
                text: format!("{} = {value}", name.split(':').next().unwrap_or(name)),
            }));
        }
        Self {
            inputs,
            operations,
            digest: whymiss_model::Program::outline_of(typed),
        }
    }
}
