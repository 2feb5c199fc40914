//! A line of text, and what a reader of lines must provide.

use std::rc::Rc;

use whymiss_model::Artefact;

use super::trigger_match::TriggerMatch;

/// One line, as the program that wrote it printed it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    /// Without what a launcher, a terminal, an export or a mail put around it. Its indentation and
    /// the prefix of the program's own logger are still there.
    pub text: &'a str,
    /// The rank that a launcher's prefix gave, or else the number of `process`.
    pub rank: Option<u32>,
    /// A host, pod or pid that the prefix gave in place of a rank. They are numbered as they appear.
    pub process: Option<&'a str>,
    /// The host or pod, whether or not there is a rank too.
    pub host: Option<&'a str>,
    /// The time that a collector gave it, as that wrote it.
    pub time: Option<&'a str>,
    /// The file that `grep` or `tail` took the line from.
    pub file: Option<&'a str>,
    /// Whether the launcher left out like lines of other processes, as Ray does.
    pub stands_for_others: bool,
    /// Whether the file ends in it, with no line break. Every reader is shown that line.
    pub is_unended: bool,
    /// From 1. In an export, that of the record.
    pub number: u64,
}

/// Collects one kind of artefact from the lines of one file.
pub trait LineReader {
    /// Past the start of a file, a reader sees only lines that hold one of these, unless it asks.
    ///
    /// They are sought in the raw bytes, so they should hold no character that JSON or HTML escapes.
    fn triggers(&self) -> &'static [&'static str];

    /// Whether a trigger is no reason to see its line. One that is common in other text needs this.
    fn can_skip(&self, _: &TriggerMatch) -> bool {
        false
    }

    fn read(&mut self, line: &Line) -> Next;

    /// How many bytes of earlier lines it parses again with the next one.
    fn unfinished(&self) -> usize {
        0
    }

    /// Grows with each line that the reader keeps something of, unless it has a limit of its own.
    fn kept(&self) -> usize {
        0
    }

    /// Grows with each of those whose text it keeps, and not only that it came again.
    fn kept_texts(&self) -> usize {
        self.kept()
    }

    fn finish(self: Box<Self>) -> Reading;
}

/// Which line a reader must see next. It may be shown others too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Trigger,
    /// The very next one, as in the middle of a record of several lines.
    Line,
}

#[derive(Default)]
pub struct Reading {
    pub artefacts: Vec<Rc<dyn Artefact>>,
    /// Why some of the text was left out, with line numbers.
    pub faults: Vec<String>,
    /// As `faults`, but no lookup can be lost by them.
    pub remarks: Vec<String>,
}

impl Reading {
    /// Holds the artefact, if anything was found for it.
    pub fn of_any(is_found: bool, artefact: impl Artefact) -> Self {
        Self {
            artefacts: Vec::from_iter(is_found.then(|| Rc::new(artefact) as _)),
            ..Self::default()
        }
    }
}
