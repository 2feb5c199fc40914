//! Formats sizes, counts and lists of names.

use itertools::Itertools;
use whymiss_report::Side;

pub fn size(bytes: u64) -> String {
    let units = [(1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "kB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit) {
        Some((unit, name)) => format!("{}.{} {name}", bytes / unit, bytes % unit * 10 / unit),
        None => format!("{bytes} B"),
    }
}

/// With thousands separated, and the noun's plural made with an "s".
pub fn count(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn first_few<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let first = names.by_ref().take(5).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {}", count(more, "other")),
    }
}

pub fn is_sentence(text: &str) -> bool {
    text.ends_with('.') && text.contains(' ')
}

pub fn letter(side: Side) -> &'static str {
    match side {
        Side::A => "A",
        Side::B => "B",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_counts_read_as_people_write_them() {
        assert_eq!(
            [999, 1_999, 2_500_000].map(size),
            ["999 B", "1.9 kB", "2.5 MB"]
        );
        assert_eq!(
            [1, 1_234_567].map(|it| count(it, "file")),
            ["1 file", "1,234,567 files"]
        );
        assert_eq!(
            first_few("a b c d e f".split(' ')),
            "a, b, c, d, e and 1 other"
        );
    }
}
