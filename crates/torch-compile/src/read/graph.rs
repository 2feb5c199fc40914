//! The graph that Dynamo traced, with the user's line for each operation.

use crate::prelude::*;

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
        let (mut operations, mut at, mut typed) = (Vec::new(), None, Vec::new());
        for line in text.lines().map(str::trim) {
            if let Some(place) = line.strip_prefix("# File: ") {
                at = place.split(" in ").next().map(Rc::from);
            } else if line.starts_with('#') {
                at.take_if(|_| line.contains("No stacktrace"));
            } else if let Some(statement) = line.split(";  ").next() {
                typed.push(statement);
                if let Some((name, value)) = python::split_once(statement, " = ")
                    && value.contains(['(', ' ', '[', '.'])
                {
                    let text = format!("{} = {value}", name.split(':').next().unwrap_or(name));
                    let at = at.clone();
                    operations.push(Operation { at, text });
                }
            }
        }
        Self {
            inputs,
            operations,
            digest: Program::outline_of(typed),
        }
    }
}
