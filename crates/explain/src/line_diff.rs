//! Compares two programs that are given as one statement a line.

use whymiss_align::{Item, align};
use whymiss_model::Finding;
use whymiss_report::{Row, Tone};

const CONTEXT: usize = 3;
const MAX_CHANGES_NAMED: usize = 3;

pub struct Statement {
    pub text: String,
    /// The text without the names of values, all of which shift after an insertion.
    pub gist: String,
}

impl Statement {
    /// One that names no values.
    pub fn plain(text: String) -> Self {
        let gist = text.clone();
        Self { gist, text }
    }
}

/// The changed statements, with a few of their neighbours. Empty if the texts are equal.
pub fn rows(a: &[Statement], b: &[Statement]) -> Vec<Row> {
    let is_changed = |(_, tone): &(&str, Tone)| *tone != Tone::Muted;
    let by_gist = Some(lines(a, b, |it| &it.gist)).filter(|it| it.iter().any(is_changed));
    let lines = by_gist.unwrap_or_else(|| lines(a, b, |it| &it.text));
    let around = |at: usize| &lines[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)];
    let shown = (0..lines.len()).filter(|&at| around(at).iter().any(is_changed));
    Vec::from_iter(shown.map(|at| Row::new([lines[at].0]).with_tone(lines[at].1)))
}

fn lines<'a>(
    a: &'a [Statement],
    b: &'a [Statement],
    part: fn(&Statement) -> &str,
) -> Vec<(&'a str, Tone)> {
    let item = |label| Item { kind: label, label };
    let items = [a, b].map(|side| Vec::from_iter(side.iter().map(part).map(item)));
    let matches = align([&items[0], &items[1]], &|_, _| 0);
    let (mut lines, mut next) = (Vec::new(), [0, 0]);
    for [old, new] in matches.pairs().chain([[a.len(), b.len()]]) {
        lines.extend(a[next[0]..old].iter().map(|it| (&*it.text, Tone::Removed)));
        lines.extend(b[next[1]..new].iter().map(|it| (&*it.text, Tone::Added)));
        lines.extend(b.get(new).map(|it| (&*it.text, Tone::Muted)));
        next = [old + 1, new + 1];
    }
    lines
}

/// Gives a finding the first few changes of a diff, each old line beside its new one.
pub fn with_changes(finding: Finding, label: &str, rows: &[Row]) -> Finding {
    let is_change = |row: &Row| matches!(row.tone, Tone::Removed | Tone::Added);
    let hunks = rows.split(|row| !is_change(row));
    let changes = hunks.flat_map(|hunk| {
        let (old, new) = hunk.split_at(hunk.partition_point(|row| row.tone == Tone::Removed));
        (0..old.len().max(new.len())).map(move |index| [old, new].map(|side| line(side.get(index))))
    });
    let changes = changes.take(MAX_CHANGES_NAMED);
    changes.fold(finding, |all, lines| all.program(label, lines))
}

fn line(row: Option<&Row>) -> Option<&str> {
    Some(row?.cells.first()?.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_changes_of_a_long_program_are_marked() {
        let program = |length: usize, changed: &[usize]| -> Vec<Statement> {
            let text = |line| format!("{line} {}", changed.contains(&line));
            (0..length).map(text).map(Statement::plain).collect()
        };
        let rows = rows(&program(9000, &[]), &program(9001, &[5]));
        let changes = rows.iter().filter(|row| row.tone != Tone::Muted);
        let changes: Vec<&str> = changes.map(|row| row.cells[0].as_str()).collect();
        assert_eq!(changes, ["5 false", "5 true", "9000 false"]);
    }
}
