//! What each release's config modules do: which variable sets which flag, and which flags are in no key.

use std::sync::LazyLock;

use itertools::Itertools;
use whymiss_release::{Release, Span};

const OUT: &str = "(out)";
const IMPLIES: &str = "(implies)";
const TEXT: &str = include_str!("variables.tsv");

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| TEXT.lines().filter_map(Row::parse).collect());

pub struct Row {
    pub variable: &'static str,
    pub component: &'static str,
    pub flag: &'static str,
    /// If the variable is unset, 0, 1 or else.
    values: [&'static str; 4],
    releases: Span,
}

impl Row {
    fn parse(line: &'static str) -> Option<Self> {
        let cells = line.split('\t').collect_array::<9>()?;
        let [variable, component, flag, values @ .., first, last] = cells;
        let (first, last) = (first.parse().ok()?, last.parse().ok());
        Some(Self {
            variable,
            component,
            flag,
            values,
            releases: Span { first, last },
        })
    }

    /// The flag's value as a literal. `None` where it is not known, or torch would refuse it.
    pub fn literal(&self, given: Option<&str>) -> Option<String> {
        let [unset, zero, one, other] = self.values;
        let known = |literal: &str| (literal != "?").then(|| literal.into());
        match (given, other) {
            (None, _) => known(unset),
            (Some("0"), _) => known(zero),
            (Some("1"), _) => known(one),
            (Some(it), "str" | "upper") if it.is_empty() || it.contains(['\'', '\\']) => None,
            (Some(text), "str") => Some(format!("'{text}'")),
            (Some(text), "upper") => Some(format!("'{}'", text.to_uppercase())),
            (Some(text), "int") => Some(text.parse::<i64>().ok()?.to_string()),
            (Some(text), "float") => Some(format!("{:?}", text.parse::<f64>().ok()?)),
            _ => known(other),
        }
    }

    pub fn is_switch(&self) -> bool {
        matches!(self.values, [_, "True" | "False", "True" | "False", _])
    }
}

/// The rows of one release.
#[derive(Clone, Copy)]
pub struct Table(Option<Release>);

impl Table {
    /// The newest serves a release that is newer, or not known.
    pub fn of(version: Option<&str>) -> Self {
        let release = version.and_then(|it| it.parse().ok());
        let spans = ROWS.iter().map(|it| it.releases);
        let known = spans.flat_map(|it| it.last.into_iter().chain([it.first]));
        let is_serving = |it: &Release| release.is_none_or(|release| *it <= release);
        Self(known.clone().filter(is_serving).max().or(known.min()))
    }

    pub fn variables(self) -> impl Iterator<Item = &'static Row> {
        self.rows(|it| it.variable != OUT && it.variable != IMPLIES)
    }

    pub fn left_out(self) -> impl Iterator<Item = &'static Row> {
        self.rows(|it| it.variable == OUT)
    }

    pub fn implies_others(self, flag: &str) -> bool {
        let mut rows = self.rows(|it| it.variable == IMPLIES);
        rows.any(|it| it.flag == flag)
    }

    fn rows(self, is_wanted: fn(&&Row) -> bool) -> impl Iterator<Item = &'static Row> {
        let holds = move |row: &&Row| self.0.is_some_and(|it| row.releases.contains(it));
        ROWS.iter().filter(holds).filter(is_wanted)
    }
}
