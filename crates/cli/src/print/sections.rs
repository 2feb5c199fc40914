//! Tables and listings.

use anstyle::Style;
use whymiss_report::{Exhibit, Layout, Section, Tone};

use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW};

pub fn exhibit(page: &mut Page, exhibit: &Exhibit, most_rows: usize) {
    page.line(BOLD, &exhibit.title);
    for (index, part) in exhibit.sections.iter().enumerate() {
        if index > 0 {
            page.gap();
        }
        if part.title != exhibit.title {
            page.indent(2).line(BOLD, &part.title);
        }
        section(page, part, most_rows);
    }
}

pub fn section(page: &mut Page, section: &Section, most_rows: usize) {
    if let Some(note) = &section.note {
        page.indent(2).wrapped(note);
    }
    let rows = section.rows.iter().take(most_rows);
    if let Layout::Table { columns } = &section.layout {
        let marked = |mark: &str, cells: &[String]| [&[mark.to_owned()], cells].concat();
        let mut table = vec![(DIM, marked("", columns))];
        table.extend(rows.map(|row| {
            let (style, mark) = look(row.tone);
            (style, marked(mark, &row.cells))
        }));
        if table.len() > 1 {
            page.table(&table);
        }
    } else {
        for row in rows {
            let (style, mark) = look(row.tone);
            let line = row.cells.first().map_or("", String::as_str);
            page.styled(style, &format!("{mark:2}{line}"));
            if let Some(place) = row.cells.get(1).filter(|place| !place.is_empty()) {
                page.styled(DIM, &format!("  // {place}"));
            }
            page.end();
        }
    }
    if let more @ 1.. = section.rows.len().saturating_sub(most_rows) {
        page.line(DIM, &format!("  {more} more rows. --all prints them."));
    }
}

/// Colour is never the only signal.
fn look(tone: Tone) -> (Style, &'static str) {
    match tone {
        Tone::Plain => (Style::new(), ""),
        Tone::Muted => (DIM, ""),
        Tone::Removed => (RED, "-"),
        Tone::Added => (GREEN, "+"),
        Tone::Changed => (YELLOW, "~"),
        Tone::Warning => (YELLOW, "!"),
    }
}
