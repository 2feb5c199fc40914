//! A module's lines. Those that are not wanted are counted, but never printed.

use std::ops::Range;

use whymiss_limits::{Exceeded, LISTING_SIZE};

use super::Printer;
use crate::module::OperationId;
use crate::view::{Block, Operation};

/// A block with more arguments than this has a line for each.
const ARGUMENTS_ON_ONE_LINE: usize = 4;

pub struct Line {
    /// Indented by its depth.
    pub text: String,
    /// The operation that starts on this line.
    pub operation: Option<OperationId>,
}

/// Some of a listing's lines.
pub struct Excerpt<L = Line> {
    pub lines: Vec<L>,
    /// How many the whole listing has.
    pub line_count: usize,
}

impl Printer<'_> {
    pub fn listing(&self) -> Vec<Line> {
        self.excerpt(0..usize::MAX).lines
    }

    pub fn excerpt(&self, wanted: Range<usize>) -> Excerpt {
        let mut lister = Lister {
            printer: self,
            wanted,
            excerpt: Excerpt {
                lines: Vec::new(),
                line_count: 0,
            },
            size: 0,
        };
        if let Err(exceeded) = lister.operation(self.module.root(), 0) {
            lister.excerpt.line_count += 1;
            lister.excerpt.lines.push(Line {
                text: format!("// The rest is {exceeded}."),
                operation: None,
            });
        }
        lister.excerpt
    }
}

struct Lister<'p> {
    printer: &'p Printer<'p>,
    wanted: Range<usize>,
    excerpt: Excerpt,
    size: usize,
}

impl Lister<'_> {
    fn operation(&mut self, operation: Operation<'_>, depth: usize) -> Result<(), Exceeded> {
        let (printer, id) = (self.printer, Some(operation.id()));
        if operation.regions().len() == 0 {
            return self.line(depth, id, || printer.summary(operation));
        }
        self.line(depth, id, || printer.head(operation) + " ({")?;
        for (index, region) in operation.regions().enumerate() {
            if index > 0 {
                self.line(depth, None, || "}, {".into())?;
            }
            for (number, block) in region.blocks().enumerate() {
                self.block_header(number, block, depth)?;
                for child in block.operations() {
                    self.operation(child, depth + 1)?;
                }
            }
        }
        self.line(depth, None, || format!("}}){}", printer.tail(operation)))
    }

    fn block_header(
        &mut self,
        number: usize,
        block: Block<'_>,
        depth: usize,
    ) -> Result<(), Exceeded> {
        let (printer, arguments) = (self.printer, block.arguments());
        let declare = |value| printer.declaration(value);
        match arguments.len() {
            0 if number == 0 => Ok(()),
            0 => self.line(depth, None, || format!("^bb{number}:")),
            1..=ARGUMENTS_ON_ONE_LINE => self.line(depth, None, || {
                let arguments: Vec<_> = arguments.map(declare).collect();
                format!("^bb{number}({}):", arguments.join(", "))
            }),
            count => {
                self.line(depth, None, || format!("^bb{number}("))?;
                arguments.zip(1..).try_for_each(|(value, index)| {
                    let ending = if index == count { "):" } else { "," };
                    self.line(depth, None, || format!("    {}{ending}", declare(value)))
                })
            }
        }
    }

    fn line(
        &mut self,
        depth: usize,
        operation: Option<OperationId>,
        text: impl FnOnce() -> String,
    ) -> Result<(), Exceeded> {
        if self.wanted.contains(&self.excerpt.line_count) {
            let text = "  ".repeat(depth) + &text();
            self.size += size_of::<Line>() + text.len();
            self.excerpt.lines.push(Line { text, operation });
        }
        self.excerpt.line_count += 1;
        LISTING_SIZE.check(self.size)
    }
}
