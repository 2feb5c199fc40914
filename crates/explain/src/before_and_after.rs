//! What each function compiled in two runs: how often, how large, and for how long.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use whymiss_model::paths::file_name;
use whymiss_model::words::{self, duration};
use whymiss_model::{Compile, grouped, of_slowest_rank, total};
use whymiss_report::{Row, Section, Tone, share_of_job};

use crate::cost::seconds;

/// A program is markedly larger if it grew by this share, and by this many operations.
const MARKED_GROWTH: f64 = 0.25;
const MIN_GROWTH: usize = 20;
const MAX_ROWS: usize = 12;

pub struct FunctionChange<'a> {
    pub name: &'a str,
    pub is_operation: bool,
    pub sides: [Vec<&'a Compile>; 2],
}

/// The costliest come first. With several ranks, those of the slowest.
pub fn of(runs: [&[Compile]; 2]) -> Vec<FunctionChange<'_>> {
    let mut functions = IndexMap::<_, [Vec<_>; 2]>::new();
    for (side, all) in runs.into_iter().enumerate() {
        for it in of_slowest_rank(all) {
            let name = (!it.is_operation()).then_some(&*it.function.name);
            functions.entry(name).or_default()[side].push(it);
        }
    }
    let change = |(name, sides): (Option<_>, _)| FunctionChange {
        name: name.unwrap_or("small operations"),
        is_operation: name.is_none(),
        sides,
    };
    let mut changes = functions.into_iter().map(change).collect_vec();
    let cost = |it: &FunctionChange| it.seconds().into_iter().fold(0.0, f64::max);
    changes.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
    changes.sort_by_key(|it| it.is_operation);
    changes
}

impl<'a> FunctionChange<'a> {
    pub fn counts(&self) -> [usize; 2] {
        [0, 1].map(|side| total(self.sides[side].iter().copied()))
    }

    pub fn seconds(&self) -> [f64; 2] {
        self.sides.each_ref().map(|it| seconds(it))
    }

    /// The largest compile of each of its parts.
    fn largest(&self, side: usize) -> impl Iterator<Item = &'a Compile> {
        let parts = grouped(self.sides[side].clone(), |it| it.function.part).into_iter();
        parts.filter_map(|it| it.into_iter().max_by_key(|it| it.operations))
    }

    /// `None` where the evidence has no program.
    pub fn operations(&self) -> [Option<usize>; 2] {
        let size = |it: &Compile| Some(it.operations.filter(|_| !self.is_operation)? as usize);
        [0, 1].map(|side| self.largest(side).filter_map(size).sum1())
    }

    /// The operations before and after, if they grew markedly.
    pub fn growth(&self) -> Option<[usize; 2]> {
        let [before, after] = self.operations();
        Some([before?, after?]).filter(|&[a, b]| is_marked(a, b))
    }

    /// With the operations before and after, for the lines that gained most first.
    pub fn grown_lines(
        &self,
        lines_of: impl Fn(&Compile) -> Vec<(String, usize)>,
    ) -> impl Iterator<Item = (String, [usize; 2])> {
        let sides = [0, 1].map(|side| self.largest(side).flat_map(&lines_of).collect_vec());
        // Two checkouts of one project lie in different folders.
        let mut counts = HashMap::<_, [usize; 2]>::new();
        for (side, lines) in sides.iter().enumerate() {
            for (line, count) in lines {
                counts.entry(file_name(line)).or_default()[side] += count;
            }
        }
        let lines = sides[1].iter().map(|it| &it.0).unique();
        let lines = lines.map(|it| (it.clone(), counts[file_name(it)]));
        let grown = lines.filter(|(_, [a, b])| b > a);
        grown.sorted_by_key(|(_, [a, b])| std::cmp::Reverse(b - a))
    }

    fn row(&self) -> Row {
        let counts = self.counts();
        let cells = [
            self.name.into(),
            arrow(counts.map(|it| Some(words::number(it)))),
            arrow(self.operations().map(|it| it.map(words::number))),
            arrow(self.seconds().map(|it| (it > 0.0).then(|| duration(it)))),
        ];
        Row::new(cells).with_tone(match self.growth() {
            _ if self.is_operation => Tone::Muted,
            None if counts[1] <= counts[0] => Tone::Plain,
            _ => Tone::Changed,
        })
    }
}

pub fn is_marked(before: usize, after: usize) -> bool {
    after >= before + MIN_GROWTH && after as f64 > before as f64 * (1.0 + MARKED_GROWTH)
}

/// `walls` are how long each job ran.
pub fn table(changes: &[FunctionChange], walls: [Option<f64>; 2]) -> Section {
    let totals = [0, 1].map(|side| changes.iter().map(|it| it.seconds()[side]).sum::<f64>());
    let mut rows = Vec::from_iter(changes.iter().take(MAX_ROWS).map(FunctionChange::row));
    if let rest @ 1.. = changes.len() - rows.len() {
        rows.push(Row::new([&format!("{rest} more"), "", "", ""]).with_tone(Tone::Muted));
    }
    let in_all = arrow(totals.map(|it| Some(duration(it))));
    rows.extend((changes.len() > 1).then(|| Row::new(["in all", "", "", &in_all])));
    let columns = ["function", "compiles", "operations", "seconds"];
    let table = Section::table("Before and after", &columns, rows);
    match [0, 1].map(|side| Some(share_of_job(totals[side], walls[side]?))) {
        [Some(a), Some(b)] => table.with_note(format!("Compiles were {a} before, and {b} after.")),
        [None, Some(b)] => table.with_note(format!("Compiles were {b} after.")),
        _ => table,
    }
}

fn arrow(values: [Option<String>; 2]) -> String {
    match values {
        [a, b] if a == b => a.unwrap_or_default(),
        values => values.map(|it| it.unwrap_or("none".into())).join(" → "),
    }
}
