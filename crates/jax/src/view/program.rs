//! The program: its functions and operations, and their differences.

use std::collections::HashMap;
use std::ops::Range;

use whymiss_jax_key::lookup::JaxLookup;
use whymiss_jax_key::program_diff;
use whymiss_jax_program::{Diff, Excerpt, Function, Line, Program, Side, TextModule, diff_text};
use whymiss_model::rows::{self, FIRST_ROWS};
use whymiss_report::{Row, Section, Tone};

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

fn marked_as_printed(sections: Vec<Section>) -> Vec<Section> {
    let mark = |section: Section| Section {
        title: format!("{}, as JAX printed the module", section.title),
        ..section
    };
    sections.into_iter().map(mark).collect()
}

fn of_program(program: Option<Program>) -> Vec<Section> {
    program.map_or_else(Vec::new, |it| {
        contents(it.functions(), it.excerpt(0..FIRST_ROWS))
    })
}

fn contents(functions: Vec<Function>, listing: Excerpt<Line>) -> Vec<Section> {
    let functions = functions.into_iter();
    let functions =
        functions.map(|it| Row::new([it.name, it.digest, it.operations.to_string(), it.signature]));
    let columns = ["Function", "Digest", "Operations", "Signature"];
    vec![
        Section::table("Functions", &columns, functions.collect()).with_note(OWN_DIGESTS),
        Section {
            row_count: listing.line_count,
            ..Section::listing("Module", lines(listing.lines))
        },
    ]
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
        let mut row = rows::change(
            &(program_diff::label(change) + remark),
            [&change.a, &change.b],
        );
        row.cells.push(change.at.clone().unwrap_or_default());
        if change.hashed {
            row
        } else {
            row.with_tone(Tone::Muted)
        }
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
    vec![
        changes,
        Section::listing("Operations", lines.collect()),
        function_digests(functions),
    ]
}

fn function_digests([a, b]: [Vec<Function>; 2]) -> Section {
    let [a, b] = [a, b].map(|all| {
        all.into_iter()
            .map(|it| (it.name, it.digest))
            .collect::<Vec<_>>()
    });
    let mut table = rows::changed(&a, &b);
    let earlier: HashMap<_, _> = a.into_iter().collect();
    let same = b
        .into_iter()
        .filter(|(name, digest)| earlier.get(name) == Some(digest));
    table.extend(
        same.map(|(name, digest)| Row::new([name, digest.clone(), digest]).with_tone(Tone::Muted)),
    );
    Section::of_pair("Functions", "Function", &[], table).with_note(OWN_DIGESTS)
}
