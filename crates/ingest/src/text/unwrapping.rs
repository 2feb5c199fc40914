//! Joins the lines that a terminal, a mail or Rich's columns broke at a fixed width.

use std::collections::HashSet;

use itertools::Itertools;

use super::{clock, names};

const SAMPLED_LINES: usize = 400;
const WIDTHS: std::ops::RangeInclusive<usize> = 40..=260;
pub const MAX_JOINED_LENGTH: usize = 256 << 10;
const RICH_LEVELS: &[&str] = &[
    "DEBUG    ",
    "INFO     ",
    "WARNING  ",
    "ERROR    ",
    "CRITICAL ",
];

pub struct Unwrapper {
    style: Style,
    /// No line of the sample is wider.
    width: usize,
    joined: String,
    /// The last piece of `joined`, unless no other can follow it.
    last: Option<Piece>,
}

enum Style {
    /// At the last column, even within a word.
    Cut,
    /// Between words. Holds how lines begin that are known to continue no other.
    Filled(HashSet<String>),
    /// Holds the last time, which Rich leaves out while it stays the same.
    Rich(String),
}

#[derive(Clone, Copy)]
struct Piece {
    /// Where Rich's column of messages starts.
    column: usize,
    length: usize,
    room: usize,
    has_space: bool,
}

impl Unwrapper {
    /// `None` unless many records of the start go on in a line that they had no room for.
    pub fn of(start: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(&start[..start.len().min(SAMPLED_LINES * WIDTHS.end())]);
        let lines: Vec<&str> = text.lines().take(SAMPLED_LINES).collect();
        let width = lines.iter().map(|it| length(it)).max()?;
        let mut rows = lines.iter().filter_map(|it| rich_row(it));
        let style =
            match rows.any(|[before, .., source]| before.ends_with("] ") || !source.is_empty()) {
                true => Style::Rich(String::new()),
                false => plain_style(&lines, width).filter(|_| WIDTHS.contains(&width))?,
            };
        Some(Self {
            style,
            width,
            joined: String::new(),
            last: None,
        })
    }

    pub fn reframe(&mut self, wrapped: &[u8], lines: &mut Vec<u8>, is_last: bool) {
        for line in String::from_utf8_lossy(wrapped).lines() {
            if self.joined.len() > MAX_JOINED_LENGTH || self.join(line).is_none() {
                lines.extend(self.joined.bytes());
                (self.joined, self.last) = self.begin(line);
            }
        }
        if is_last {
            lines.extend(self.joined.bytes());
        }
    }

    fn begin(&mut self, line: &str) -> (String, Option<Piece>) {
        let Style::Rich(time) = &mut self.style else {
            return (format!("{line}\n"), Some(Piece::of(line, 0, self.width)));
        };
        let Some([before, level, message, source]) = rich_row(line) else {
            return (format!("{line}\n"), None);
        };
        let mut prefix = before;
        if let Some(at) = before.rfind('[')
            && clock::within(&before[at..]).is_some()
        {
            (prefix, *time) = (&before[..at], before[at..].to_owned());
        }
        let column = length(before) + level.len();
        let end = match source {
            "" => self.width,
            _ => length(line.trim_end()) - length(source) - 1,
        };
        let piece = Piece::of(message, column, end.saturating_sub(column));
        let prefix = prefix.split("  ").next().unwrap_or_default().trim();
        let head = format!("{prefix} {} {time}{source}", level.trim());
        (format!("{}] {message}\n", head.trim_start()), Some(piece))
    }

    /// `None` if the line continues no other.
    fn join(&mut self, line: &str) -> Option<()> {
        let last = self.last?;
        let (piece, glue) = match &self.style {
            Style::Rich(_) => {
                let (before, piece) = line.split_at_checked(last.column)?;
                let is_indented =
                    before.ends_with("         ") && self.joined.starts_with(before.trim());
                let piece = is_indented.then_some(piece.trim_end())?;
                (piece, last.glue(piece).unwrap_or("\n"))
            }
            _ if starts_anew(line) => return None,
            Style::Cut => (line, (last.length == last.room).then_some("")?),
            Style::Filled(starts) => {
                let is_start = line.starts_with(' ') || starts.contains(&beginning(line));
                (line, last.glue(line).filter(|_| !is_start)?)
            }
        };
        self.joined.pop();
        let is_spaced = glue == " " && self.joined.ends_with(' ');
        let glue = if is_spaced { "" } else { glue };
        self.joined.extend([glue, piece, "\n"]);
        self.last = Some(Piece::of(piece, last.column, last.room));
        Some(())
    }
}

impl Piece {
    fn of(text: &str, column: usize, room: usize) -> Self {
        Self {
            column,
            length: length(text),
            room,
            has_space: text.contains(' '),
        }
    }

    /// What was between this piece and the next, if the next's first word had no room here.
    fn glue(self, next: &str) -> Option<&'static str> {
        let word = length(next.split(' ').next()?);
        let is_folded = self.length >= self.room && !self.has_space;
        let glue = if is_folded { "" } else { " " };
        (word > 0 && self.length + 1 + word >= self.room).then_some(glue)
    }
}

/// The four columns of `[11:35:45] DEBUG    The message      file.py:157`. The outer may be empty.
fn rich_row(line: &str) -> Option<[&str; 4]> {
    let mut levels = RICH_LEVELS.iter();
    let (level, (before, rest)) = levels.find_map(|&it| Some((it, line.split_once(it)?)))?;
    let is_source = |(_, word): &(&str, &str)| {
        let number = word.split_once(".py:").map(|it| it.1.parse::<u32>());
        matches!(number, Some(Ok(_)))
    };
    let last_word = rest.trim_end().rsplit_once(' ');
    let (message, source) = last_word.filter(is_source).unwrap_or((rest, ""));
    let is_row = before.is_empty() || before.ends_with("] ") || before.ends_with("     ");
    is_row.then_some([before, level, message.trim_end(), source])
}

fn plain_style(lines: &[&str], width: usize) -> Option<Style> {
    let records = lines.iter().filter(|it| is_record(it)).count();
    let is_broken = |(line, next): &(&str, &str)| Piece::of(line, 0, width).glue(next).is_some();
    let pairs = lines.iter().copied().tuple_windows::<(_, _)>();
    let goes_on = |(line, next): &(&str, &str)| is_record(line) && !starts_anew(next);
    let continued = pairs.clone().filter(goes_on);
    let (full, others): (Vec<_>, Vec<_>) = continued.partition(|it| length(it.0) == width);
    let filled = others.into_iter().filter(is_broken).count();
    // Lines of one kind are equally long by nature.
    let widest = lines.iter().filter(|it| length(it) == width);
    let kinds = widest.map(|it| it.replace(|c: char| c.is_ascii_hexdigit(), ""));
    let has_many_kinds = kinds.unique().count() > 2;
    if full.len() > filled || (has_many_kinds && 3 * filled < records) {
        return (has_many_kinds && !full.is_empty()).then_some(Style::Cut);
    }
    let starts = pairs.filter(|it| !is_broken(it)).map(|it| beginning(it.1));
    (filled >= 5 && 3 * (filled + full.len()) >= records).then(|| Style::Filled(starts.collect()))
}

/// Whether it starts as a logger's record, perhaps after a launcher's short prefix.
fn is_record(line: &str) -> bool {
    let is_labelled = |(label, rest): (&str, _)| label.len() < 16 && names::starts_record(rest);
    names::starts_record(line) || line.split_once(": ").is_some_and(is_labelled)
}

fn starts_anew(line: &str) -> bool {
    line.is_empty() || is_record(line)
}

/// The first two words, with any digit as 0.
fn beginning(line: &str) -> String {
    let words: String = line.split(' ').take(2).collect();
    words.replace(|c: char| c.is_ascii_digit(), "0")
}

fn length(text: &str) -> usize {
    text.chars().count()
}
