//! The program: its functions and operations, and their differences.

use std::collections::HashMap;
use std::ops::Range;

use whymiss_jax_program::{Diff, Excerpt, Function, Line, Program, Side, TextModule, diff_text};
use whymiss_model::rows::FIRST_ROWS;

use crate::prelude::*;

const OWN_DIGESTS: &str = "These digests are whymiss's own. They leave out locations and \
                           numbering; JAX hashes the module whole.";

pub fn of(lookup: &JaxLookup) -> Vec<Section> {
    match lookup.printed_instead() {
        Some(text) => marked_as_printed(of_text(&text)),
        None => of_program(lookup.program()),
    }
}

pub fn between(a: &JaxLookup, b: &JaxLookup) -> Vec<Section> {
    if let Some([first, second]) = program_diff::printed_instead(a, b) {
        return marked_as_printed(between_texts(&first, &second));
    }
    match (a.program(), b.program()) {
        (Some(first), Some(second)) => match program_diff::of_programs((a, &first), (b, &second)) {
            diff if diff.changes.is_empty() => of_program(Some(second)),
            diff => differences(diff, [first.functions(), second.functions()]),
        },
        (first, None) if b.inputs.module.is_none() => of_program(first),
        (_, second) => of_program(second),
    }
}

pub fn of_text(text: &TextModule) -> Vec<Section> {
    let lines = text.listing();
    let line_count = lines.len();
    contents(text.functions(), Excerpt { lines, line_count })
}

pub fn between_texts(a: &TextModule, b: &TextModule) -> Vec<Section> {
    match diff_text(a, b) {
        diff if diff.changes.is_empty() => of_text(a),
        diff => differences(diff, [a.functions(), b.functions()]),
    }
}

pub fn retitled(mut sections: Vec<Section>, title: impl Fn(&str) -> String) -> Vec<Section> {
    for section in &mut sections {
        section.title = title(&section.title);
    }
    sections
}

fn marked_as_printed(sections: Vec<Section>) -> Vec<Section> {
    retitled(sections, |it| format!("{it}, as JAX printed the module"))
}

fn of_program(program: Option<Program>) -> Vec<Section> {
    program.map_or_else(Vec::new, |it| {
        contents(it.functions(), it.excerpt(0..FIRST_ROWS))
    })
}

fn contents(functions: Vec<Function>, listing: Excerpt<Line>) -> Vec<Section> {
    let cells = |it: Function| [it.name, it.digest, it.operations.to_string(), it.signature];
    let rows = functions.into_iter().map(cells).map(Row::new).collect();
    let columns = ["Function", "Digest", "Operations", "Signature"];
    let functions = Section::table("Functions", &columns, rows);
    let mut module = Section::listing("Module", lines(listing.lines));
    module.row_count = listing.line_count;
    vec![functions.with_note(OWN_DIGESTS), module]
}

/// More rows of the module's listing than its section holds.
pub fn rows(lookup: &JaxLookup, range: Range<usize>) -> Option<Vec<Row>> {
    let is_shown_as_text = lookup.inputs.printed.is_some() && !lookup.has_usable_bytecode();
    let program = (!is_shown_as_text).then(|| lookup.program())??;
    Some(lines(program.excerpt(range).lines))
}

fn lines(lines: Vec<Line>) -> Vec<Row> {
    lines.into_iter().map(|it| line(it.text, it.at)).collect()
}

fn line(text: String, at: Option<String>) -> Row {
    Row::new([Some(text), at].into_iter().flatten())
}

fn differences(diff: Diff, functions: [Vec<Function>; 2]) -> Vec<Section> {
    let changes = diff.changes.iter().map(|change| {
        let remark = if change.hashed { "" } else { " (not hashed)" };
        let label = program_diff::label(change) + remark;
        let mut row = rows::change(&label, [&change.a, &change.b]);
        row.cells.push(change.at.clone().unwrap_or_default());
        row.tone = if change.hashed { row.tone } else { Tone::Muted };
        row
    });
    let mut changes = Section::of_pair("Differences", "", &["At"], changes.collect());
    if diff.omitted > 0 {
        changes = changes.with_note(format!("{} more are not listed.", diff.omitted));
    }
    let lines = diff.lines.into_iter().map(|it| {
        line(it.text, it.at).with_tone(match it.side {
            Side::Both => Tone::Plain,
            Side::A => Tone::Removed,
            Side::B => Tone::Added,
            Side::Gap => Tone::Muted,
        })
    });
    let operations = Section::listing("Operations", lines.collect());
    vec![changes, operations, function_digests(functions)]
}

fn function_digests(functions: [Vec<Function>; 2]) -> Section {
    let digest = |it: Function| (it.name, it.digest);
    let [a, b] = functions.map(|all| Vec::from_iter(all.into_iter().map(digest)));
    let mut table = rows::changed(&a, &b);
    let earlier: HashMap<_, _> = a.into_iter().collect();
    for (name, digest) in b.iter().filter(|(name, it)| earlier.get(name) == Some(it)) {
        table.push(Row::new([name, digest, digest]).with_tone(Tone::Muted));
    }
    Section::of_pair("Functions", "Function", &[], table).with_note(OWN_DIGESTS)
}
