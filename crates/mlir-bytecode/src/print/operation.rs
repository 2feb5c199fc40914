//! The text of one operation.

use std::cell::OnceCell;

use super::{DISPLAY_ROOM, Step, Text};
use crate::module::{Module, ValueId};
use crate::view::{Block, Dataflow, Operation};

/// The room for each of a line's parts: results, operands, attributes and types.
const PART_ROOM: usize = 2 * DISPLAY_ROOM;

/// Prints a module's operations. Values are numbered afresh in each child of the root.
pub struct Printer<'m> {
    pub(super) module: &'m Module<'m>,
    dataflow: Dataflow,
    numbers: Vec<u32>,
    /// The text of each type and each form's properties, which many operations share.
    types: Vec<OnceCell<String>>,
    properties: Vec<OnceCell<String>>,
}

impl<'m> Printer<'m> {
    pub fn new(module: &'m Module<'m>) -> Self {
        let mut printer = Self {
            module,
            dataflow: Dataflow::of(module),
            numbers: vec![0; module.value_count()],
            types: vec![OnceCell::new(); module.types.len()],
            properties: vec![OnceCell::new(); module.tree.forms.len()],
        };
        for child in module.root().blocks().flat_map(Block::operations) {
            printer.number_values(child, &mut [0, 0]);
        }
        printer
    }

    /// One operation on one line, with `{...}` for its regions.
    pub fn summary(&self, operation: Operation<'_>) -> String {
        let regions = if operation.regions().len() == 0 {
            ""
        } else {
            " ({...})"
        };
        [&self.head(operation), regions, &self.tail(operation)].concat()
    }

    /// A block argument with its type.
    pub(super) fn declaration(&self, value: ValueId) -> String {
        let name = part(|text| self.value(text, Some(value)));
        format!("{name}: {}", self.type_of(value))
    }

    fn number_values(&mut self, operation: Operation<'_>, next: &mut [u32; 2]) {
        let number = |numbers: &mut [u32], value: ValueId, next: &mut u32| {
            numbers[value.index()] = *next;
            *next += 1;
        };
        operation
            .results()
            .for_each(|result| number(&mut self.numbers, result, &mut next[0]));
        for block in operation.blocks() {
            block
                .arguments()
                .for_each(|argument| number(&mut self.numbers, argument, &mut next[1]));
            block
                .operations()
                .for_each(|child| self.number_values(child, next));
        }
    }

    /// All that comes before the regions.
    pub(super) fn head(&self, operation: Operation<'_>) -> String {
        let mut line = String::new();
        if operation.results().len() > 0 {
            line += &part(|text| {
                text.list(["", ""], operation.results().map(Some), |text, value| {
                    self.value(text, value)
                })
            });
            line += " = ";
        }
        line += &part(|text| {
            text.quoted(operation.name().as_bytes())?;
            text.list(
                ["(", ")"],
                self.dataflow.operands(operation.id()),
                |text, &value| self.value(text, value),
            )?;
            let [_, successors] = operation.wiring();
            let brackets = if successors.len() == 0 {
                ["", ""]
            } else {
                ["[", "]"]
            };
            text.list(brackets, successors, |text, block| {
                text.show(format_args!("^bb{block}"))
            })
        });
        if operation.properties().next().is_some() {
            line +=
                self.properties[operation.op().form.index()].get_or_init(|| properties(operation));
        }
        line
    }

    fn type_of(&self, value: ValueId) -> &str {
        let value_type = self.module.type_of(value);
        self.types[value_type.id().index()].get_or_init(|| value_type.to_string())
    }

    /// All that comes after the regions.
    pub(super) fn tail(&self, operation: Operation<'_>) -> String {
        let dictionary = operation
            .dictionary()
            .map(|dictionary| format!(" {}", dictionary.print(PART_ROOM).text));
        let operands = self.dataflow.operands(operation.id()).iter().copied();
        let types = part(|text| {
            text.signature(operands, operation.results(), |text, value| match value {
                Some(value) => text.put(self.type_of(value)),
                None => text.put("?"),
            })
        });
        format!("{} : {types}", dictionary.unwrap_or_default())
    }

    fn value(&self, text: &mut Text, value: Option<ValueId>) -> Step {
        let Some(value) = value else {
            return text.put("%?");
        };
        let prefix = if self.module.argument(value).is_some() {
            "%arg"
        } else {
            "%"
        };
        text.show(format_args!("{prefix}{}", self.numbers[value.index()]))
    }
}

/// Each has its own room, so that a long one cannot crowd out a function's name.
fn properties(operation: Operation<'_>) -> String {
    let property = |(name, value): (&str, _)| {
        Text::print(DISPLAY_ROOM, |text| text.pair(name.as_bytes(), value)).text
    };
    format!(
        " <{{{}}}>",
        operation
            .properties()
            .map(property)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

fn part(print: impl FnOnce(&mut Text) -> Step) -> String {
    Text::print(PART_ROOM, print).text
}
