//! Unwraps a raw line, and shows what it holds to the readers that care.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxHasher;
use whymiss_limits as limits;
use whymiss_model::Fingerprint;

use super::layout::{Framing, Layout};
use super::line::{Line, LineReader, Next, Reading};
use super::prefix::{Prefixes, Sender};
use super::trigger_match::TriggerMatch;
use super::triggers::Triggers;
use super::{clock, decoration};
use crate::meter::Meter;

/// Past this many names, a prefix is not that of a process.
const MAX_PROCESSES: usize = 100_000;
/// About what it costs to keep or to parse a line, beside its text.
const COST_OF_A_LINE: usize = 64;
const COST_OF_A_MATCH: usize = 16;

pub struct LineReaders<'a> {
    members: Vec<Member>,
    /// About how many bytes the readers keep, in all.
    pub kept_size: usize,
    /// Built only for a file that is long enough to need it.
    triggers: OnceCell<Triggers>,
    prefixes: Prefixes,
    processes: IndexSet<String>,
    meter: &'a Meter,
    /// Why the rest of the text is left out.
    fault: Option<String>,
    /// Of the lines that were looked at.
    hash: FxHasher,
    has_times: bool,
    pub is_at_unended_line: bool,
}

struct Member {
    reader: Box<dyn LineReader>,
    next: Next,
    kept_size: usize,
}

impl<'a> LineReaders<'a> {
    pub fn new(readers: Vec<Box<dyn LineReader>>, meter: &'a Meter) -> Self {
        let member = |reader| Member {
            reader,
            next: Next::Trigger,
            kept_size: 0,
        };
        Self {
            members: readers.into_iter().map(member).collect(),
            kept_size: 0,
            triggers: OnceCell::new(),
            prefixes: Prefixes::default(),
            processes: IndexSet::new(),
            meter,
            fault: None,
            hash: FxHasher::default(),
            has_times: false,
            is_at_unended_line: false,
        }
    }

    /// Whether a limit was met. Reading on with the other readers would give a lopsided answer.
    pub fn is_full(&self) -> bool {
        self.fault.is_some()
    }

    pub fn wants_next_line(&self) -> bool {
        self.is_at_unended_line || self.members.iter().any(|it| it.next == Next::Line)
    }

    /// Where the lines of a chunk start that some reader must see.
    pub fn triggered_lines(&mut self, chunk: &[u8]) -> Vec<usize> {
        let mut count = 0;
        let starts = self.triggers().lines_in(chunk, |reader, found| {
            count += 1;
            self.can_skip(reader, found)
        });
        self.count_work(count * COST_OF_A_MATCH);
        starts
    }

    /// For work that leaves nothing to keep, as the bytes of text that take as long to parse.
    pub fn count_work(&mut self, bytes: usize) {
        if let (Err(exceeded), None) = (self.meter.count_repeated(bytes), &self.fault) {
            self.fault = Some(format!(
                "the text is {exceeded}; the rest was left out. Unpack it to have it all read"
            ));
        }
    }

    /// The prefixes have the number after that of the last reader.
    fn triggers(&self) -> &Triggers {
        self.triggers.get_or_init(|| {
            let mut triggers = vec![(Prefixes::TRIGGER, self.members.len())];
            for (number, member) in self.members.iter().enumerate() {
                triggers.extend(member.reader.triggers().iter().map(|&it| (it, number)));
            }
            Triggers::new(&triggers)
        })
    }

    fn can_skip(&self, reader: usize, found: &TriggerMatch) -> bool {
        let member = self.members.get(reader);
        member.is_some_and(|member| member.reader.can_skip(found))
    }

    pub fn show(&mut self, layout: &Layout, raw: &[u8], number: u64, to_all: bool) {
        let kept = self.kept_size;
        let line = String::from_utf8_lossy(raw.strip_suffix(b"\r").unwrap_or(raw));
        let plain = decoration::without_escapes(&line);
        let mut sender = Sender::default();
        let text = match layout.framing {
            Framing::Json(_) => &plain,
            // Stripping would also remove the control characters that divide their records.
            Framing::Table(_) | Framing::Yaml => &line,
            _ => self.prefixes.strip(&plain, &mut sender),
        };
        if let Some(record) = layout.record(text) {
            sender.take_from(record.sender);
            let message = decoration::without_escapes(&record.message);
            for text in message.trim_end_matches(['\r', '\n']).split('\n') {
                let mut sender = sender.clone();
                let text = self.prefixes.strip(text, &mut sender);
                self.show_pieces(text, sender, number, to_all);
            }
        } else {
            self.show_pieces(text, sender, number, to_all);
        }
        if self.kept_size == kept {
            self.count_work(raw.len());
        }
    }

    /// A carriage return or a `<br>` starts a new line, which may have a prefix of its own.
    fn show_pieces(&mut self, text: &str, mut sender: Sender, number: u64, to_all: bool) {
        let plain = decoration::without_markup(text);
        let was_plain = plain.len() == text.len();
        let is_redrawn = plain.contains('\r');
        for (index, mut piece) in plain.trim_end_matches('\r').split('\r').enumerate() {
            let after_bar = decoration::after_progress_bar(piece);
            if index > 0 || !was_plain || after_bar.is_some() {
                let mut own = Sender::default();
                piece = self.prefixes.strip(after_bar.unwrap_or(piece), &mut own);
                sender.take_from(own);
            }
            if !(piece.is_empty() && (is_redrawn || after_bar.is_some())) {
                self.show_line(piece, &sender, number, to_all);
            }
        }
    }

    fn show_line(&mut self, text: &str, sender: &Sender, number: u64, to_all: bool) {
        if self.is_full() {
            return;
        }
        let repeated = decoration::before_repeat_count(text);
        let process = sender.process.as_deref().filter(|_| sender.rank.is_none());
        let line = Line {
            text: repeated.unwrap_or(text),
            rank: sender.rank.or_else(|| self.number_of(process?)),
            process,
            host: sender.host.as_deref(),
            time: sender.time.as_deref(),
            file: sender.file.as_deref(),
            stands_for_others: repeated.is_some(),
            is_unended: self.is_at_unended_line,
            number,
        };
        if !text.is_empty() {
            (line.text.trim_end(), line.rank, line.host, line.time).hash(&mut self.hash);
        }
        self.has_times = self.has_times || line.time.is_some() || clock::within(text).is_some();
        // One bit for each reader.
        let (mut alerted, mut work) = (0_u64, COST_OF_A_LINE);
        if !to_all {
            let mut alert = |reader: usize| {
                alerted |= 1 << reader;
                work += COST_OF_A_MATCH;
            };
            let triggers = self.triggers();
            triggers.alert_for(line.text, |it, found| self.can_skip(it, found), &mut alert);
            // The name in `jax_enable_x64: true` looks like a host's.
            if let Some(process) = process {
                triggers.alert_for(process, |_, _| false, alert);
            }
        }
        let kept = self.kept_size;
        for (place, member) in self.members.iter_mut().enumerate() {
            if to_all || line.is_unended || member.next == Next::Line || alerted >> place & 1 == 1 {
                work += member.reader.unfinished();
                self.kept_size += member.read(&line);
                if let Err(exceeded) = limits::KEPT_LINES.check(member.kept_size) {
                    let fault =
                        format!("by line {number} the text is {exceeded}; the rest was left out");
                    self.fault = Some(fault);
                }
            }
        }
        if self.kept_size == kept {
            self.count_work(work);
        }
    }

    fn number_of(&mut self, process: &str) -> Option<u32> {
        let known = self.processes.get_index_of(process);
        let has_room = self.processes.len() < MAX_PROCESSES;
        let added = || has_room.then(|| self.processes.insert_full(process.into()).0);
        known.or_else(added).map(|number| number as u32)
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint {
            hash: self.hash.finish(),
            has_times: self.has_times,
        }
    }

    pub fn finish(self) -> Reading {
        let mut reading = Reading::default();
        for member in self.members {
            let part = member.reader.finish();
            reading.artefacts.extend(part.artefacts);
            reading.faults.extend(part.faults);
            reading.remarks.extend(part.remarks);
        }
        reading.faults.extend(self.fault);
        reading
    }
}

impl Member {
    /// Returns about how many bytes it keeps of the line.
    fn read(&mut self, line: &Line) -> usize {
        let (kept, texts) = (self.reader.kept(), self.reader.kept_texts());
        self.next = self.reader.read(line);
        let mut size = self.reader.kept().saturating_sub(kept) * COST_OF_A_LINE;
        if self.reader.kept_texts() > texts {
            size += line.text.len();
        }
        self.kept_size += size;
        size
    }
}
