//! Finds a log's records of tracing-cache misses.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use whymiss_ingest::text::{Line, LineReader, Next, Reading};
use whymiss_model::{Artefact, interned, words};

use super::record::{Function, HEADER, Miss, Reason};

/// A record is over once its own rank has printed this many other lines.
const MAX_STRAY_LINES: u32 = 12;
/// All records are over once any ranks have printed this many.
const MAX_SILENCE_LENGTH: u64 = 400;

/// The tracing-cache misses of one log.
#[derive(Default)]
pub struct TracingMisses {
    pub records: Vec<Record>,
}

#[derive(Clone)]
pub struct Record {
    /// Without its cost, so that equal ones are kept once.
    pub miss: Rc<Miss>,
    pub milliseconds: Option<f64>,
    pub reasons: Vec<Reason>,
    pub rank: Option<u32>,
    pub line: u64,
}

impl Record {
    pub fn is_first_call(&self) -> bool {
        self.reasons == [Reason::FirstCall]
    }

    pub fn defined_at(&self) -> Option<&str> {
        self.miss.function.as_ref()?.defined_at.as_deref()
    }

    pub fn name(&self) -> &str {
        self.miss.function.as_ref().map_or("", |it| &it.name)
    }

    /// `None` if the reporter cut it out.
    pub fn call_site(&self) -> Option<&str> {
        Some(&*self.miss.call_site).filter(|it| it.contains(char::is_alphanumeric))
    }
}

impl Artefact for TracingMisses {
    fn description(&self) -> String {
        words::count(self.records.len(), "tracing-cache miss")
    }

    fn is_log(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct TracingReader {
    ranks: BTreeMap<Option<u32>, Rank>,
    /// Those that have begun a record since all were last closed.
    open_ranks: BTreeSet<Option<u32>>,
    /// The last line that belonged to a record that may still be open.
    last_line: Option<u64>,
    misses: TracingMisses,
    known: HashSet<Rc<Miss>>,
}

#[derive(Default)]
struct Rank {
    open: Option<Miss>,
    first_line: u64,
    last_text: String,
    stray_lines: u32,
    previous: Option<Miss>,
    /// Two log handlers print each record.
    is_doubled: bool,
    /// The new functions that each call site has met.
    newcomers: HashMap<String, HashSet<Function>>,
    redefined: HashSet<Function>,
}

impl LineReader for TracingReader {
    fn triggers(&self) -> &'static [&'static str] {
        &[HEADER]
    }

    fn read(&mut self, line: &Line) -> Next {
        let is_first = self.ranks.is_empty() && line.number < MAX_SILENCE_LENGTH;
        let headless = || is_first.then(|| Miss::begin_without_header(line.text))?;
        if let Some(record) = Miss::begin(line.text).or_else(headless) {
            self.close(line.rank, Some(record));
            self.ranks.entry(line.rank).or_default().first_line = line.number;
            self.open_ranks.insert(line.rank);
            self.last_line = Some(line.number);
        } else if let Some(last_line) = self.last_line {
            let rank = self.ranks.entry(line.rank).or_default();
            if rank.read(line.text) {
                self.last_line = Some(line.number);
            } else if line.number.abs_diff(last_line) > MAX_SILENCE_LENGTH {
                self.close_all();
            } else if rank.stray_lines > MAX_STRAY_LINES {
                self.close(line.rank, None);
            }
        }
        self.last_line.map_or(Next::Trigger, |_| Next::Line)
    }

    fn kept(&self) -> usize {
        self.misses.records.len() + self.ranks.len()
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.close_all();
        Reading::of_any(!self.misses.records.is_empty(), self.misses)
    }
}

impl TracingReader {
    fn close_all(&mut self) {
        self.last_line = None;
        for rank in std::mem::take(&mut self.open_ranks) {
            self.close(rank, None);
        }
    }

    fn close(&mut self, number: Option<u32>, next: Option<Miss>) {
        let rank = self.ranks.entry(number).or_default();
        rank.stray_lines = 0;
        rank.last_text.clear();
        let Some(mut miss) = std::mem::replace(&mut rank.open, next) else {
            return;
        };
        let is_doubled_header = miss.function.is_none() && rank.open.as_ref() == Some(&miss);
        if !is_doubled_header && !rank.is_echo(&miss) {
            self.misses.records.push(Record {
                reasons: rank.reasons(&miss),
                milliseconds: miss.milliseconds.take().and_then(|it| it.parse().ok()),
                miss: interned(&mut self.known, Rc::new(miss)),
                rank: number,
                line: rank.first_line,
            });
        }
    }
}

impl Rank {
    /// Whether the line belongs to this rank's open record.
    fn read(&mut self, text: &str) -> bool {
        let is_new = text != self.last_text || text.is_empty();
        let Some(record) = self.open.as_mut().filter(|_| is_new) else {
            return false;
        };
        text.clone_into(&mut self.last_text);
        let belongs = record.read(text);
        self.stray_lines = if belongs { 0 } else { self.stray_lines + 1 };
        belongs
    }

    /// Only a function that is defined anew can truly give one record twice in a row.
    fn is_echo(&mut self, record: &Miss) -> bool {
        let may_repeat = record.site_was_seen && record.milliseconds.is_none();
        let is_echo = self.previous.as_ref() == Some(record) && (self.is_doubled || !may_repeat);
        self.is_doubled |= is_echo;
        self.previous = (!is_echo || !may_repeat).then(|| record.clone());
        is_echo
    }

    fn reasons(&mut self, record: &Miss) -> Vec<Reason> {
        let Some(function) = record.function.as_ref().filter(|_| record.is_new) else {
            let given = record.differences.iter().map(|(reason, _)| *reason);
            let known = given.filter(|&it| it != Reason::Unexplained).unique();
            return known.pad_using(1, |_| Reason::Unexplained).collect();
        };
        // JAX also suspects a redefinition when one call site calls unrelated functions. Where it calls
        // only new inner functions, the log began after their first calls.
        let met = self.newcomers.entry(record.call_site.clone()).or_default();
        let is_inner = function.name.contains("<locals>") && met.is_subset(&self.redefined);
        let is_suspect = met.is_empty() || met.contains(function) || is_inner;
        met.insert(function.clone());
        // JAX wraps every one of its primitives in a function of one line.
        let place = function.defined_at.as_deref().unwrap_or_default();
        if !record.site_was_seen || !is_suspect || place.contains("_src/dispatch.py:") {
            return vec![Reason::FirstCall];
        }
        self.redefined.insert(function.clone());
        vec![Reason::Redefined]
    }
}
