//! What each release's config modules do: which variable sets which flag, and which flags are in no key.

use std::sync::LazyLock;

use whymiss_release::{Release, Span, Version};

const OUT: &str = "(out)";
const IMPLIES: &str = "(implies)";

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    include_str!("variables.tsv")
        .lines()
        .filter_map(Row::parse)
        .collect()
});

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
        let [variable, component, flag, values @ .., first, last] =
            <[_; 9]>::try_from(Vec::from_iter(line.split('\t'))).ok()?;
        let release = |it: &str| Some(it.parse::<Version>().ok()?.release());
        let releases = Span {
            first: release(first)?,
            last: release(last),
        };
        Some(Self {
            variable,
            component,
            flag,
            values,
            releases,
        })
    }

    /// The flag's value as a literal. `None` where it is not known, or torch would refuse it.
    pub fn literal(&self, given: Option<&str>) -> Option<String> {
        let [unset, zero, one, other] = self.values;
        let literal = match (given, other) {
            (None, _) => unset,
            (Some("0"), _) => zero,
            (Some("1"), _) => one,
            (Some(text), "str" | "upper") => {
                let text = if other == "upper" {
                    text.to_uppercase()
                } else {
                    text.into()
                };
                return (!text.is_empty() && !text.contains(['\'', '\\']))
                    .then(|| format!("'{text}'"));
            }
            (Some(text), "int") => return Some(text.parse::<i64>().ok()?.to_string()),
            (Some(text), "float") => return Some(format!("{:?}", text.parse::<f64>().ok()?)),
            _ => other,
        };
        (literal != "?").then(|| literal.into())
    }

    pub fn is_switch(&self) -> bool {
        self.values[1..3]
            .iter()
            .all(|it| ["True", "False"].contains(it))
    }
}

/// The rows of one release.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Table(Option<Release>);

impl Table {
    /// The newest serves a release that is newer, or not known.
    pub fn of(version: Option<&str>) -> Self {
        let release = version
            .and_then(|it| it.parse::<Version>().ok())
            .map(|it| it.release());
        let known = || {
            ROWS.iter()
                .flat_map(|it| [Some(it.releases.first), it.releases.last])
                .flatten()
        };
        let serving = known()
            .filter(|&it| release.is_none_or(|release| it <= release))
            .max();
        Self(serving.or(known().min()))
    }

    pub fn variables(self) -> impl Iterator<Item = &'static Row> {
        self.rows()
            .filter(|it| ![OUT, IMPLIES].contains(&it.variable))
    }

    pub fn left_out(self) -> impl Iterator<Item = &'static Row> {
        self.rows().filter(|it| it.variable == OUT)
    }

    pub fn implies_others(self, flag: &str) -> bool {
        self.rows()
            .any(|it| it.variable == IMPLIES && it.flag == flag)
    }

    fn rows(self) -> impl Iterator<Item = &'static Row> {
        ROWS.iter()
            .filter(move |it| self.0.is_some_and(|release| it.releases.contains(release)))
    }
}
