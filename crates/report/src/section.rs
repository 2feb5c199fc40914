use serde::{Deserialize, Serialize};

use crate::{LookupId, Subject};

/// Something that opens into sections.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    /// An entry's decoded content or, for a pair, how the two differ.
    Entry { subject: Subject, name: String },
    /// What an entry's digest is made of, where that is no one string of bytes.
    Pieces { lookup: LookupId, name: String },
    /// One of [`Overview::exhibits`](crate::Overview), by title.
    Exhibit { title: String },
}

/// Decoded content in a form that any front end can show, whatever the framework.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub title: String,
    pub note: Option<String>,
    pub layout: Layout,
    /// The first rows. The rest are fetched by range.
    pub rows: Vec<Row>,
    pub row_count: usize,
    #[serde(skip)]
    pub sides: Sides,
}

/// Where a section tells the two lookups of a pair apart. [`Section::name_sides`] says how.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sides {
    #[default]
    None,
    /// In its second and third columns.
    Both,
    /// It is about the first (0) or the second (1).
    Only(usize),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    Table {
        columns: Vec<String>,
    },
    /// Lines of code. A row has the line, then perhaps its place in the user's source.
    Listing,
    /// A listing that is a whole file, which the user may save under this name.
    Document {
        file_name: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub cells: Vec<String>,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    #[default]
    Plain,
    /// Not hashed, or only context.
    Muted,
    /// Only in run A.
    Removed,
    /// Only in run B.
    Added,
    Changed,
    Warning,
}

impl Section {
    pub fn table(title: impl Into<String>, columns: &[&str], rows: Vec<Row>) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Self::new(title.into(), Layout::Table { columns }, rows)
    }

    /// A table with a column for each side after `label`, and then `others`.
    pub fn of_pair(title: &str, label: &str, others: &[&str], rows: Vec<Row>) -> Self {
        Self {
            sides: Sides::Both,
            ..Self::table(title, &[&[label, "A", "B"], others].concat(), rows)
        }
    }

    pub fn of_side(self, side: usize) -> Self {
        let sides = Sides::Only(side);
        Self { sides, ..self }
    }

    pub fn name_sides(&mut self, names: &[String; 2]) {
        match (self.sides, &mut self.layout) {
            (Sides::Both, Layout::Table { columns }) => columns[1..3].clone_from_slice(names),
            (Sides::Only(side), _) => self.title += &format!(" ({})", names[side]),
            _ => {}
        }
    }

    pub fn listing(title: impl Into<String>, rows: Vec<Row>) -> Self {
        Self::new(title.into(), Layout::Listing, rows)
    }

    pub fn document(title: impl Into<String>, file_name: &str, text: &str) -> Self {
        let file_name = file_name.to_owned();
        let rows = text.lines().map(|line| Row::new([line])).collect();
        Self::new(title.into(), Layout::Document { file_name }, rows)
    }

    /// A section with nothing but a sentence.
    pub fn remark(title: impl Into<String>, note: impl Into<String>) -> Self {
        Self::listing(title, Vec::new()).with_note(note)
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    fn new(title: String, layout: Layout, rows: Vec<Row>) -> Self {
        Self {
            title,
            note: None,
            layout,
            sides: Sides::None,
            row_count: rows.len(),
            rows,
        }
    }
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            cells: cells.into_iter().map(Into::into).collect(),
            tone: Tone::Plain,
        }
    }

    pub fn with_tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}
