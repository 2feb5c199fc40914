//! A log that is one column of a table such as CSV, with or without a heading.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};
use itertools::Itertools;

use super::clock::{self, Time};
use super::export::{self, ExportedLine, Fields, INNER_BREAK};
use super::names;

const FIELD_BREAK: char = '\x1f';
const SAMPLE_SIZE: usize = 16 << 10;

#[derive(Default)]
pub struct Table {
    reader: Box<Reader>,
    heading: Option<String>,
    names: Vec<String>,
    message: usize,
}

impl Table {
    pub fn of(start: &[u8]) -> Option<Self> {
        let sample = &start[..start.len().min(SAMPLE_SIZE)];
        // Compact JSON has commas before quotes too.
        let mut lines = sample.split(|&byte| byte == b'\n');
        if lines.any(|line| line.starts_with(b"{\"")) {
            return None;
        }
        let ways = [(b',', true), (b';', true), (b'\t', true), (b'\t', false)];
        let mut fitting = ways.into_iter().filter(|it| sample.contains(&it.0));
        fitting.find_map(|(delimiter, quoting)| Self::with(sample, delimiter, quoting))
    }

    /// Most rows must have the same number of fields, and one of those must be text.
    fn with(sample: &[u8], delimiter: u8, quoting: bool) -> Option<Self> {
        let (mut table, mut builder) = (Self::default(), ReaderBuilder::new());
        builder.delimiter(delimiter).quoting(quoting);
        *table.reader = builder.terminator(Terminator::Any(b'\n')).build();
        let mut lines = Vec::new();
        table.reframe(sample, &mut lines);
        table.reader.reset();
        let lines = String::from_utf8_lossy(&lines);
        let rows = Vec::from_iter(lines.lines().map(|it| it.split(FIELD_BREAK).collect_vec()));
        let (first, count) = (rows.first()?, rows.first()?.len());
        let fitting: Vec<_> = rows.iter().filter(|it| it.len() == count).collect();
        let column = |index: usize| fitting.iter().map(move |row| row[index]);
        let spaces = |index: &usize| column(*index).map(export::spaces_of_text).sum::<usize>();
        let has_heading = first.iter().all(|it| is_name(it));
        let named = (0..count).find(|&it| has_heading && export::names_message(first[it]));
        let wordiest = (0..count).max_by_key(spaces)?;
        let is_wordy = |index: &usize| 2 * spaces(index) >= spaces(&wordiest);
        table.message = named.filter(is_wordy).unwrap_or(wordiest);

        // Commas are in many logs, such as the one before the milliseconds.
        let is_quoted =
            memchr::memmem::find(sample, &[delimiter, b'"']).is_some() || sample.starts_with(b"\"");
        let mut neighbours = fitting.iter().flat_map(|row| row.windows(2));
        let splits_a_time = neighbours.any(|it| {
            clock::ending(it[0].as_bytes(), "00:00:00").is_some() && clock::fits(it[1], "000?")
        });
        let is_table = delimiter == b'\t' || ((named.is_some() || is_quoted) && !splits_a_time);
        let is_regular = count >= 2 && 5 * (fitting.len() + 1) >= 4 * rows.len();
        let has_text =
            named.is_some() || (rows.len() > 2 && spaces(&wordiest) >= 3 * fitting.len());
        // A rank or a host in the first column is a prefix, and is understood as one.
        let is_prefixed = !has_heading && delimiter == b'\t' && table.message == count - 1;
        if !is_table || !is_regular || !has_text || is_prefixed {
            return None;
        }
        let name = |index: usize| match has_heading {
            _ if index == table.message => "message",
            true => first[index],
            false => name_by_content(&column(index).collect_vec()),
        };
        table.names = (0..count).map(|it| name(it).to_owned()).collect();
        table.heading = lines.lines().next().filter(|_| has_heading).map(Into::into);
        Some(table)
    }

    /// Writes each record as one line of unquoted fields.
    pub fn reframe(&mut self, mut csv: &[u8], lines: &mut Vec<u8>) {
        let mut field = [0; 1024];
        while !csv.is_empty() {
            let (result, read, written) = self.reader.read_field(csv, &mut field);
            csv = &csv[read..];
            lines.extend(field[..written].iter().map(|&byte| match byte {
                b'\n' => INNER_BREAK as u8,
                _ => byte,
            }));
            if let ReadFieldResult::Field { record_end } = result {
                lines.push(if record_end { b'\n' } else { FIELD_BREAK as u8 });
            }
        }
    }

    pub fn record(&self, line: &str) -> Option<ExportedLine> {
        let mut values = line.split(FIELD_BREAK);
        let extra = values.clone().count().checked_sub(self.names.len())?;
        if self.heading.as_deref() == Some(line) {
            return None;
        }
        let mut fields = Fields::default();
        for (index, name) in self.names.iter().enumerate() {
            // Without quoting, a delimiter in the message makes more fields of it.
            let parts = if index == self.message { 1 + extra } else { 1 };
            fields.add(name, values.by_ref().take(parts).join("\t"));
        }
        fields.into_record(Some("message"))
    }
}

fn is_name(text: &str) -> bool {
    text.split_whitespace().count() <= 3
        && text.trim().starts_with(|c: char| !c.is_numeric())
        && !text.contains(':')
        && !names::starts_record(text)
}

fn name_by_content(values: &[&str]) -> &'static str {
    let is_date = |value: &&str| Time::parse(value).is_some_and(Time::has_date);
    match values.iter().all_equal() {
        false if values.iter().all(is_date) => "time",
        false if values.iter().all(|it| names::is_numbered_host(it)) => "host",
        _ => "",
    }
}
