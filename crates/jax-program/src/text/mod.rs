//! MLIR text, as `JAX_DUMP_IR_TO` writes it.
//!
//! Text leaves out attributes that hold their defaults, and those are hashed, so it does not
//! determine the key. It is read a line at a time and by its punctuation alone, which suits
//! fragments and operations of any dialect.

pub(crate) mod dense;
mod graph;
mod locations;
mod scan;
mod statement;

use std::sync::OnceLock;

use locations::Aliases;
pub(crate) use scan::{dictionary, unescape};

use crate::listing::{self, Function, Line};
use crate::profile::{Constant, tensor_bytes};

/// A longer string is cut in a listing, and so is a longer line.
const LONGEST_STRING: usize = 120;
const LONGEST_LINE: usize = 4000;

/// Whether text starts as a module, or as a fragment of one, does.
pub fn is_text_module(text: &str) -> bool {
    let lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let mut lines = lines.peekable();
    // A dump with many arguments has so many aliases that its start may hold nothing else.
    if lines
        .peek()
        .is_some_and(|line| locations::is_location_alias(line))
    {
        return true;
    }
    let mut statements = lines.filter(|line| !line.starts_with("//") && !locations::is_alias(line));
    statements.next().is_some_and(|line| {
        let starts = [
            "module @",
            "module attributes {",
            "module {",
            "\"builtin.module\"(",
            "func.func ",
        ];
        let operation = line
            .strip_prefix('%')
            .and_then(|rest| rest.split_once(" = "));
        starts.iter().any(|start| line.starts_with(start))
            || operation.is_some_and(|(_, rest)| {
                let dialects = ["stablehlo.", "mhlo.", "chlo.", "sdy.", "func.", "call @"];
                dialects
                    .iter()
                    .any(|dialect| rest.trim_start_matches('"').starts_with(dialect))
            })
    })
}

/// A text dump, or any part of one.
#[derive(Clone, Debug)]
pub struct TextModule {
    lines: Vec<TextLine>,
    outline: OnceLock<Outline>,
}

/// What is kept of the graph, which takes several times the room of the text.
#[derive(Clone, Debug)]
struct Outline {
    name: String,
    functions: Vec<Function>,
}

/// A line without its locations.
#[derive(Clone, Debug)]
struct TextLine {
    text: String,
    at: Option<String>,
    /// The names that its locations give to the arguments that it declares, in order.
    names: Vec<Option<String>>,
}

impl TextModule {
    pub fn parse(text: &str) -> Self {
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end);
        let aliases = Aliases::read(lines.clone());
        let kept = lines.filter(|line| !line.is_empty() && !locations::is_location_alias(line));
        Self {
            lines: kept.map(|line| aliases.strip(line)).collect(),
            outline: OnceLock::new(),
        }
    }

    /// The module's `sym_name`.
    pub fn name(&self) -> Option<String> {
        Some(self.outline().name.clone()).filter(|name| !name.is_empty())
    }

    /// Their digests can be compared with those of other text, but not with those of bytecode.
    pub fn functions(&self) -> Vec<Function> {
        self.outline().functions.clone()
    }

    /// The largest of the constants whose values were not printed.
    pub fn largest_omitted_constant(&self) -> Option<Constant> {
        let constants = self.lines.iter().enumerate().filter_map(|(index, line)| {
            let (result, value) = line
                .text
                .trim()
                .split_once(" = stablehlo.constant dense_resource<")?;
            let value_type = value.rsplit(" : ").next()?;
            Some((tensor_bytes(value_type)?, value_type, result, index))
        });
        let (bytes, value_type, result, index) = constants.max()?;
        let uses = |line: &&TextLine| line.text.split([' ', ',', '(', ')']).any(|it| it == result);
        let at = self.lines[index + 1..]
            .iter()
            .find(uses)
            .and_then(|it| it.at.clone());
        Some(Constant {
            value_type: value_type.to_owned(),
            bytes,
            at,
        })
    }

    /// The text without locations, and with large constants elided.
    pub fn listing(&self) -> Vec<Line> {
        self.lines
            .iter()
            .map(|line| Line {
                text: elide(&line.text),
                at: line.at.clone(),
            })
            .collect()
    }

    /// Like [`Self::listing`], but with nothing elided.
    pub(crate) fn whole_lines(&self) -> Vec<Line> {
        let line = |line: &TextLine| Line {
            text: line.text.clone(),
            at: line.at.clone(),
        };
        self.lines.iter().map(line).collect()
    }

    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| {
            let graph = self.graph();
            Outline {
                name: graph.bodies[0].name.to_owned(),
                functions: listing::functions(&graph),
            }
        })
    }
}

fn elide(line: &str) -> String {
    let mut elided = String::new();
    for piece in scan::pieces(line) {
        let is_string = piece.starts_with('"');
        let room = if is_string {
            LONGEST_STRING
        } else {
            LONGEST_LINE.saturating_sub(elided.len())
        };
        elided += &piece[..piece.floor_char_boundary(room)];
        if piece.len() > room {
            elided += if is_string { "...\"" } else { "..." };
        }
        if piece.len() > room && !is_string {
            break;
        }
    }
    elided
}
