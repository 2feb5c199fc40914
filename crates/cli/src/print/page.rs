//! Builds terminal text in which nothing from the user's files can act as a control sequence.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();

const WIDTH: usize = 100;
/// A longer cell pushes its own row out of line, rather than widening the whole column.
const WIDEST_COLUMN: usize = 60;

pub type Row = (Style, Vec<String>);

#[derive(Default)]
pub struct Page {
    text: String,
    column: usize,
}

impl Page {
    pub fn plain(&mut self, text: &str) -> &mut Self {
        self.styled(Style::new(), text)
    }

    pub fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        let text = inert(text);
        self.column += text.chars().count();
        let _ = write!(self.text, "{style}{text}{style:#}");
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.column = 0;
        self
    }

    pub fn line(&mut self, style: Style, text: &str) -> &mut Self {
        self.styled(style, text).end()
    }

    pub fn gap(&mut self) -> &mut Self {
        self.end()
    }

    pub fn indent(&mut self, to: usize) -> &mut Self {
        self.plain(&" ".repeat(to.saturating_sub(self.column)))
    }

    /// Fills lines from the current column, and ends the last.
    pub fn wrapped(&mut self, text: &str) -> &mut Self {
        self.filled(text, self.column).end()
    }

    /// Goes on at `margin` where a line is full.
    pub fn filled(&mut self, text: &str, margin: usize) -> &mut Self {
        let mut words = text.split(' ');
        self.plain(words.next().unwrap_or_default());
        words.fold(self, |page, word| page.unbroken(Style::new(), word, margin))
    }

    /// After a space, or at `margin` of the next line if this one has no room.
    pub fn unbroken(&mut self, style: Style, text: &str, margin: usize) -> &mut Self {
        match self.column + 1 + text.chars().count() > WIDTH {
            true => self.end().indent(margin),
            false => self.plain(" "),
        }
        .styled(style, text)
    }

    /// Aligns the columns. One that is empty in every row but the first is left out.
    pub fn table(&mut self, rows: &[Row]) -> &mut Self {
        let columns = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let width = |column: usize| {
            let length = |(_, cells): &Row| cells.get(column).map_or(0, |it| it.chars().count());
            let widest = rows[1..].iter().map(length).max().filter(|&it| it > 0)?;
            Some(widest.max(length(&rows[0])).min(WIDEST_COLUMN))
        };
        let widths: Vec<Option<usize>> = (0..columns).map(width).collect();
        for (style, cells) in rows {
            let shown = cells.iter().zip(&widths);
            let padded =
                shown.filter_map(|(cell, width)| width.map(|width| format!("  {cell:width$}")));
            self.line(*style, padded.collect::<String>().trim_end());
        }
        self
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

pub fn row<const N: usize>(style: Style, cells: [&str; N]) -> Row {
    (style, cells.map(String::from).to_vec())
}

/// The text with control characters and changes of writing direction spelled out.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || whymiss_model::words::sets_direction(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

pub fn inert_lines(text: &str) -> String {
    text.lines().map(inert).join("\n")
}
