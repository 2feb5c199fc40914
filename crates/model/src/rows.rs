//! Named values as the rows of a table.

use whymiss_report::{Row, Tone};

use crate::compare::ValueChange;

/// A section comes with this many rows. The others are asked for by range.
pub const FIRST_ROWS: usize = 200;

pub fn plain(values: Vec<(String, String)>) -> Vec<Row> {
    let row = |(name, value)| Row::new([name, value]);
    values.into_iter().map(row).collect()
}

/// A row for each name whose value differs, or that only one side has.
pub fn changed(a: &[(String, String)], b: &[(String, String)]) -> Vec<Row> {
    let row = |it: &ValueChange| change(&it.name, it.values.each_ref());
    ValueChange::between(a, b).iter().map(row).collect()
}

pub fn change(name: &str, values: [&Option<String>; 2]) -> Row {
    let tone = match values {
        [None, None] => return Row::new([name, "one way", "another"]).with_tone(Tone::Changed),
        [None, _] => Tone::Added,
        [_, None] => Tone::Removed,
        _ => Tone::Changed,
    };
    let [a, b] = values.map(|it| it.as_deref().unwrap_or("(absent)"));
    Row::new([name, a, b]).with_tone(tone)
}
