//! A section's rows, as a listing or a table.

use whymiss_report::Tone;

use super::{prelude::*, virtual_list::VirtualList};

/// Up to this size a table is laid out whole, so that its cells can wrap.
const MAX_WRAPPED_CELLS: usize = 600;

/// `rows` are those of the list's range.
pub fn view(section: &Section, rows: Vec<&Row>, list: &VirtualList) -> Html {
    let (title, count, rows) = (section.title.clone(), section.row_count, rows.into_iter());
    let is_small = |columns| section.rows.len() == count && count * columns <= MAX_WRAPPED_CELLS;
    match &section.layout {
        _ if count == 0 => Html::default(),
        Layout::Table { columns } if is_small(columns.len()) => table(section, columns),
        Layout::Table { columns } => {
            let header = grid_row(("header", ""), columns, "columnheader");
            let body = rows.map(|row| grid_row(tone(row), &row.cells, "cell"));
            list.table(title, &widths(section, columns), header, body.collect())
        }
        _ => list.view("listing", title, rows.map(line).collect()),
    }
}

/// A row's class, and a sign that says the same without colour.
fn tone(row: &Row) -> (&'static str, &'static str) {
    match row.tone {
        Tone::Plain => ("", ""),
        Tone::Muted => ("muted", ""),
        Tone::Removed => ("removed", "−"),
        Tone::Added => ("added", "+"),
        Tone::Changed => ("changed", "≠"),
        Tone::Warning => ("warned", "!"),
    }
}

fn line(row: &Row) -> Html {
    let (class, sign) = tone(row);
    html! {
        <div {class}>
            <span class="sign">{sign}</span>
            <span>{text(row, 0)}</span>
            <span class="place">{text(row, 1)}</span>
        </div>
    }
}

pub fn table(section: &Section, columns: &[String]) -> Html {
    let is_used = |&at: &usize| section.rows.iter().any(|row| !text(row, at).is_empty());
    let mut used: Vec<_> = (0..columns.len()).filter(is_used).collect();
    // Reasons are sentences, which read better under their rows than squeezed beside them.
    let why = used.pop_if(|&mut at| at > 1 && columns[at].eq_ignore_ascii_case("why"));
    let rows = section.rows.iter().map(|row| {
        let (class, sign) = tone(row);
        let reason = why.map_or("", |at| text(row, at));
        html! {
            <tbody {class}>
                <tr><td class="sign">{sign}</td>{for used.iter().map(|&at| cell(text(row, at)))}</tr>
                if !reason.is_empty() {
                    <tr><td /><td class="reason" colspan={used.len().to_string()}>{reason}</td></tr>
                }
            </tbody>
        }
    });
    // The key keeps this element, with its scroll position, from being reused for a virtual list.
    html! {
        <div key="whole" class="window whole" role="group" aria-label={section.title.clone()} tabindex="0">
            <table>
                if columns.iter().any(|name| !name.is_empty()) {
                    <thead><tr><td />for &at in &used { <th>{&columns[at]}</th> }</tr></thead>
                }
                {for rows}
            </table>
        </div>
    }
}

fn text(row: &Row, column: usize) -> &str {
    row.cells.get(column).map_or("", String::as_str)
}

fn cell(text: &str) -> Html {
    // Only a cell with a very long word may break inside one, so that names stay whole.
    let class = match text.split(' ').map(str::len).max() {
        Some(..53) if format::is_sentence(text) => "sentence",
        Some(20..) => "long",
        _ if !text.contains(' ') => "word",
        _ => "",
    };
    html! { <td {class}>{text}</td> }
}

fn grid_row((class, sign): (&'static str, &str), cells: &[String], role: &'static str) -> Html {
    html! {
        <div {class} role="row">
            <span class="sign" role="cell">{sign}</span>
            for cell in cells { <span {role} title={cell.clone()}>{cell}</span> }
        </div>
    }
}

/// Measured on the first rows, so that the columns stay still while the rest scroll by.
fn widths(section: &Section, columns: &[String]) -> String {
    const MAX_COLUMN_CHARS: usize = 72;
    let widths = columns.iter().enumerate().map(|(at, name)| {
        let cells = section.rows.iter().filter_map(|row| row.cells.get(at));
        let longest = cells.chain([name]).map(|cell| cell.chars().count()).max();
        format!("{}ch ", longest.unwrap_or(0).min(MAX_COLUMN_CHARS) + 3)
    });
    widths.collect()
}
