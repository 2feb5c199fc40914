//! Completes a message that goes on past its line, as a list of devices or the text of an error does.

use std::collections::BTreeMap;

use whymiss_ingest::text::phrases::contains_any;
use whymiss_ingest::text::{Line, Next, names};

use super::event::Label;
use super::grammar::GRAMMAR;
use super::message::{Fit, Kind, Parsed};

/// Each line that is added makes the whole be read again, so there must be few.
const MAX_LINES: usize = 12;
const MAX_JOINED_LENGTH: usize = 4096;
/// NumPy prints up to a thousand devices, perhaps one a line.
const MAX_DEVICE_LIST_LENGTH: usize = 128 << 10;
/// The lines of other ranks may come between those of one message, but no more than this.
const FARTHEST: u64 = 64;

/// A line with those that continue it.
pub struct Paragraph {
    /// A line break in it stands for a space or for nothing.
    pub text: String,
    pub parsed: Option<Parsed>,
    pub label: Label,
    pub line: u64,
    /// The time that a collector gave it.
    pub time: Option<String>,
    pub stands_for_others: bool,
    lines: usize,
    last_line: u64,
}

#[derive(Default)]
pub struct Paragraphs {
    pub ended: Vec<Paragraph>,
    /// By the rank in the launcher's prefix.
    open: BTreeMap<Option<u32>, Paragraph>,
    last_rank: Option<u32>,
}

impl Paragraphs {
    pub fn read(&mut self, line: &Line) -> Next {
        let parsed = GRAMMAR.parse(line.text);
        let stands_alone = parsed.is_some() || names::starts_record(line.text);
        // What a terminal wrapped has lost the launcher's prefix.
        self.last_rank = line.rank.or(self.last_rank.filter(|_| !stands_alone));
        if let Some(mut open) = self.open.remove(&self.last_rank) {
            let is_near = line.number.abs_diff(open.last_line) <= FARTHEST;
            open.last_line = line.number;
            if !stands_alone && is_near && open.extend(line.text) {
                return self.hold(open);
            }
            self.ended.push(open);
        }
        if !stands_alone && !contains_any(line.text, &["jax", "Warning", "ache"]) {
            return Next::Trigger;
        }
        self.hold(Paragraph {
            text: line.text.to_owned(),
            parsed,
            label: Label {
                rank: line.rank.filter(|_| line.process.is_none()),
                may_be_pid: false,
                name: line.process.map(Into::into),
                host: line.host.map(Into::into),
                file: line.file.map(Into::into),
            },
            line: line.number,
            time: line.time.map(Into::into),
            stands_for_others: line.stands_for_others,
            lines: 1,
            last_line: line.number,
        })
    }

    pub fn end_all(&mut self) {
        let open = std::mem::take(&mut self.open);
        self.ended.extend(open.into_values());
    }

    fn hold(&mut self, paragraph: Paragraph) -> Next {
        let fit = paragraph.parsed.as_ref().map(|it| it.fit);
        if fit == Some(Fit::Whole) || paragraph.lines == MAX_LINES {
            self.ended.push(paragraph);
            return Next::Trigger;
        }
        self.open.insert(self.last_rank, paragraph);
        // Asking on after every unknown record would mean reading all of a large log.
        fit.map_or(Next::Trigger, |_| Next::Line)
    }
}

impl Paragraph {
    /// Says whether the line may be part of this paragraph. The message changes only when it is.
    fn extend(&mut self, line: &str) -> bool {
        let kind = self.parsed.as_ref().map(|it| it.message.kind);
        let fit = self.parsed.as_ref().map(|it| it.fit);
        let is_warning = kind.is_some_and(Kind::is_warning);
        if is_warning && line.trim_start().starts_with("warnings.warn(") {
            self.parsed = GRAMMAR.parse(&self.text).or(self.parsed.take());
            return false;
        }
        let is_device =
            kind == Some(Kind::Options) && line.starts_with(' ') && line.contains("(id=");
        if is_device && self.text.len() < MAX_DEVICE_LIST_LENGTH {
            self.text.push_str(line);
            if line.ends_with("]]") {
                self.parsed = GRAMMAR.parse(&self.text);
                self.lines += 1;
            }
            return true;
        }
        let has_ended = fit == Some(Fit::Open) && !is_warning;
        if has_ended || line.trim().is_empty() || self.text.len() + line.len() > MAX_JOINED_LENGTH {
            return false;
        }
        self.text.extend(["\n", line]);
        if let Some(joined) = GRAMMAR.parse(&self.text).filter(|it| Some(it.fit) > fit) {
            self.parsed = Some(joined);
        }
        self.lines += 1;
        true
    }
}
