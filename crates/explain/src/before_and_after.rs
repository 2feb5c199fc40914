//! What each function compiled in two runs: how often, how large, and for how long.

use std::collections::HashMap;

use whymiss_model::words::{self, duration};
use whymiss_model::{Compile, counts, distinct, grouped, of_slowest_rank};
use whymiss_report::{Row, Section, Tone};

/// A program is markedly larger if it grew by this share, and by this many operations.
const MARKED_GROWTH: f64 = 0.25;
const MIN_GROWTH: usize = 20;
const MAX_ROWS: usize = 12;
const OPERATIONS: &str = "small operations";

pub struct FunctionChange<'a> {
    pub name: &'a str,
    pub is_operation: bool,
    pub sides: [Vec<&'a Compile>; 2],
}

/// The costliest come first. With several ranks, those of the slowest.
pub fn of(runs: [&[Compile]; 2]) -> Vec<FunctionChange<'_>> {
    let sided = runs
        .into_iter()
        .enumerate()
        .flat_map(|(side, all)| of_slowest_rank(all).into_iter().map(move |it| (side, it)));
    let name = |it: &'_ Compile| (!it.is_operation()).then(|| it.function.name.clone());
    let mut changes = Vec::from_iter(grouped(sided, |it| name(it.1)).into_iter().map(|alike| {
        let first = alike[0].1;
        FunctionChange {
            name: if first.is_operation() {
                OPERATIONS
            } else {
                &first.function.name
            },
            is_operation: first.is_operation(),
            sides: [0, 1].map(|side| {
                alike
                    .iter()
                    .filter(|it| it.0 == side)
                    .map(|it| it.1)
                    .collect()
            }),
        }
    }));
    let cost = |it: &FunctionChange| it.seconds().into_iter().fold(0.0, f64::max);
    changes.sort_by(|a, b| {
        a.is_operation
            .cmp(&b.is_operation)
            .then(cost(b).total_cmp(&cost(a)))
    });
    changes
}

impl<'a> FunctionChange<'a> {
    /// Hits count too, or a warm cache would hide a change.
    pub fn counts(&self) -> [usize; 2] {
        self.sides
            .each_ref()
            .map(|it| counts(it.iter().copied()).iter().sum())
    }

    pub fn seconds(&self) -> [f64; 2] {
        self.sides
            .each_ref()
            .map(|it| it.iter().fold(0.0, |sum, it| sum + it.seconds()))
    }

    /// The largest compile of each of its parts.
    pub fn largest(&self, side: usize) -> Vec<&'a Compile> {
        let parts = grouped(self.sides[side].iter().copied(), |it| it.function.part);
        parts
            .into_iter()
            .filter_map(|it| it.into_iter().max_by_key(|it| it.operations))
            .collect()
    }

    /// `None` where the evidence has no program.
    pub fn operations(&self) -> [Option<usize>; 2] {
        let sum = |side| {
            self.largest(side)
                .iter()
                .filter_map(|it| it.operations)
                .map(|it| it as usize)
                .reduce(|a, b| a + b)
        };
        [0, 1].map(|side| sum(side).filter(|_| !self.is_operation))
    }

    pub fn has_grown(&self) -> bool {
        matches!(self.operations(), [Some(a), Some(b)] if is_marked(a, b))
    }

    /// With the operations before and after, for the lines that gained most first.
    pub fn grown_lines(
        &self,
        lines_of: impl Fn(&Compile) -> Vec<(String, usize)>,
    ) -> Vec<(String, [usize; 2])> {
        let sides =
            [0, 1].map(|side| Vec::from_iter(self.largest(side).into_iter().flat_map(&lines_of)));
        // Two checkouts of one project lie in different folders.
        let mut counts = HashMap::<_, [usize; 2]>::new();
        for (side, lines) in sides.iter().enumerate() {
            lines.iter().for_each(|(line, count)| {
                counts
                    .entry(whymiss_model::paths::file_name(line))
                    .or_default()[side] += count
            });
        }
        let lines = distinct(sides[1].iter().map(|it| &it.0))
            .map(|it| (it.clone(), counts[whymiss_model::paths::file_name(it)]));
        let mut lines = Vec::from_iter(lines.filter(|(_, [a, b])| b > a));
        lines.sort_by_key(|(_, [a, b])| std::cmp::Reverse(b - a));
        lines
    }
}

pub fn is_marked(before: usize, after: usize) -> bool {
    after >= before + MIN_GROWTH && after as f64 > before as f64 * (1.0 + MARKED_GROWTH)
}

/// `walls` are how long each job ran.
pub fn table(changes: &[FunctionChange], walls: [Option<f64>; 2]) -> Section {
    let row = |it: &FunctionChange| {
        let (counts, timed) = (
            it.counts(),
            it.seconds().map(|it| (it > 0.0).then(|| duration(it))),
        );
        let cells = [
            it.name.into(),
            arrow(counts.map(|it| Some(words::number(it)))),
            arrow(it.operations().map(|it| it.map(words::number))),
            arrow(timed),
        ];
        Row::new(cells).with_tone(match () {
            _ if it.is_operation => Tone::Muted,
            _ if it.has_grown() || counts[1] > counts[0] => Tone::Changed,
            _ => Tone::Plain,
        })
    };
    let totals = [0, 1].map(|side| changes.iter().map(|it| it.seconds()[side]).sum::<f64>());
    let mut rows = Vec::from_iter(changes.iter().take(MAX_ROWS).map(row));
    let rest = changes.len().saturating_sub(MAX_ROWS);
    rows.extend((rest > 0).then(|| {
        Row::new([
            format!("{rest} more"),
            String::new(),
            String::new(),
            String::new(),
        ])
        .with_tone(Tone::Muted)
    }));
    rows.extend((changes.len() > 1).then(|| {
        Row::new([
            "in all".into(),
            String::new(),
            String::new(),
            arrow(totals.map(|it| Some(duration(it)))),
        ])
    }));
    let table = Section::table(
        "Before and after",
        &["function", "compiles", "operations", "seconds"],
        rows,
    );
    match [0, 1].map(|side| Some(whymiss_report::share_of_job(totals[side], walls[side]?))) {
        [Some(a), Some(b)] => table.with_note(format!("Compiles were {a} before, and {b} after.")),
        [None, Some(b)] => table.with_note(format!("Compiles were {b} after.")),
        _ => table,
    }
}

fn arrow(values: [Option<String>; 2]) -> String {
    match values {
        [None, None] => String::new(),
        [Some(a), Some(b)] if a == b => a,
        values => values.map(|it| it.unwrap_or("none".into())).join(" → "),
    }
}
