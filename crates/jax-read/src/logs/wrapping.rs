//! Completes a message that stops at the end of its line. Wrapping at a fixed width is undone before.

use std::collections::BTreeMap;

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
}

#[derive(Default)]
pub struct Wrapping {
    /// By the rank in the launcher's prefix.
    pending: BTreeMap<Option<u32>, Pending>,
    last_rank: Option<u32>,
}

struct Pending {
    paragraph: Paragraph,
    lines: usize,
    last_line: u64,
}

impl Wrapping {
    pub fn read(&mut self, line: &Line, mut emit: impl FnMut(Paragraph)) -> Next {
        let parsed = GRAMMAR.parse(line.text);
        let stands_alone = parsed.is_some() || names::starts_record(line.text);
        // What a terminal wrapped has lost the launcher's prefix.
        let rank = if stands_alone {
            line.rank
        } else {
            line.rank.or(self.last_rank)
        };
        self.last_rank = rank;
        if let Some(mut pending) = self.pending.remove(&rank) {
            let is_near = line.number.abs_diff(pending.last_line) <= FARTHEST;
            pending.last_line = line.number;
            if !stands_alone && is_near && pending.extend(line.text) {
                return self.hold(rank, pending, emit);
            }
            emit(pending.paragraph);
        }
        if !stands_alone
            && !["jax", "Warning", "ache"]
                .iter()
                .any(|word| line.text.contains(word))
        {
            return Next::Trigger;
        }
        let paragraph = Paragraph {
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
        };
        self.hold(
            rank,
            Pending {
                paragraph,
                lines: 1,
                last_line: line.number,
            },
            emit,
        )
    }

    pub fn flush(&mut self, emit: impl FnMut(Paragraph)) {
        let pending = std::mem::take(&mut self.pending).into_values();
        pending.map(|it| it.paragraph).for_each(emit);
    }

    fn hold(
        &mut self,
        rank: Option<u32>,
        pending: Pending,
        mut emit: impl FnMut(Paragraph),
    ) -> Next {
        let fit = pending.fit();
        if fit == Some(Fit::Whole) || pending.lines == MAX_LINES {
            emit(pending.paragraph);
            return Next::Trigger;
        }
        self.pending.insert(rank, pending);
        // Asking on after every unknown record would mean reading all of a large log.
        if fit.is_some() {
            Next::Line
        } else {
            Next::Trigger
        }
    }
}

impl Pending {
    fn fit(&self) -> Option<Fit> {
        self.paragraph.parsed.as_ref().map(|parsed| parsed.fit)
    }

    /// Says whether the line may be part of this paragraph. The message changes only when it is.
    fn extend(&mut self, line: &str) -> bool {
        let (fit, paragraph) = (self.fit(), &mut self.paragraph);
        let is_warning = paragraph
            .parsed
            .as_ref()
            .is_some_and(|it| it.message.kind.is_warning());
        if is_warning && line.trim_start().starts_with("warnings.warn(") {
            paragraph.parsed = GRAMMAR.parse(&paragraph.text).or(paragraph.parsed.take());
            return false;
        }
        let lists_devices = paragraph
            .parsed
            .as_ref()
            .is_some_and(|it| it.message.kind == Kind::Options);
        if lists_devices
            && line.starts_with(' ')
            && line.contains("(id=")
            && paragraph.text.len() < MAX_DEVICE_LIST_LENGTH
        {
            paragraph.text.push_str(line);
            if line.ends_with("]]") {
                paragraph.parsed = GRAMMAR.parse(&paragraph.text);
                self.lines += 1;
            }
            return true;
        }
        let has_ended = fit == Some(Fit::Open) && !is_warning;
        if has_ended
            || line.trim().is_empty()
            || paragraph.text.len() + line.len() > MAX_JOINED_LENGTH
        {
            return false;
        }
        paragraph.text.push('\n');
        paragraph.text.push_str(line);
        let joined = GRAMMAR.parse(&paragraph.text);
        let joined_fit = joined.as_ref().map(|parsed| parsed.fit);
        if joined_fit > fit {
            paragraph.parsed = joined;
        }
        self.lines += 1;
        true
    }
}
