//! Turns the lines of a file into events, sorted by who logged them.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use indexmap::IndexMap;
use whymiss_ingest::text::phrases::{contains_any, starts_with_any};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock, names};
use whymiss_model::interned;

use super::event::{Event, Label};
use super::grammar::{CACHE_LOGGERS, GRAMMAR};
use super::log::Log;
use super::message::{Kind, Message};
use super::paragraphs::{Paragraph, Paragraphs};
use super::splitter;
use crate::functions::plain_name;

/// Two handlers print one record's time to different precisions.
const SAME_TIME: f64 = 0.0015;
/// Threads may trace other functions between the trace of one and its compile.
const MAX_TRACES_HELD: usize = 8;

#[derive(Default)]
pub struct LogReader {
    paragraphs: Paragraphs,
    streams: IndexMap<Label, Stream>,
    /// The stream that the last event went to.
    last: usize,
    count: usize,
    /// The reporter's own lines, which may part one launch from the next.
    breaks: Vec<(usize, Kind)>,
    /// The place of the last line such as "Second run:".
    heading: Option<usize>,
    /// Ranks log the same messages, which are kept once.
    messages: HashSet<Rc<Message>>,
    /// So are the names and digests that several messages have.
    texts: HashSet<Rc<str>>,
    cut_line: Option<u64>,
    log: Log,
}

#[derive(Default)]
struct Stream {
    clock: clock::Steady,
    events: Vec<Event>,
    /// The length of the last event's prefix, which tells one handler's format from another's.
    prefix_length: usize,
    /// The latest traces that no compile has followed.
    traces: VecDeque<Message>,
}

impl LineReader for LogReader {
    fn triggers(&self) -> &'static [&'static str] {
        &GRAMMAR.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        self.cut_line = (line.is_unended && GRAMMAR.is_cut(line.text)).then_some(line.number);
        let next = self.paragraphs.read(line);
        self.add_paragraphs();
        if let Some(kind) = break_in(line.text) {
            self.paragraphs.end_all();
            self.add_paragraphs();
            self.add_break(kind);
        } else if names_a_run(line.text) {
            self.heading = Some(self.count);
        }
        next
    }

    fn kept(&self) -> usize {
        self.count
    }

    fn kept_texts(&self) -> usize {
        self.messages.len()
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.paragraphs.end_all();
        self.add_paragraphs();
        let (mut log, breaks) = (self.log, self.breaks);
        let split = |(label, it): (Label, Stream)| splitter::split(label, &it.events, &breaks);
        log.processes = self.streams.into_iter().flat_map(split).collect();
        log.processes.sort_by_key(|process| process.places.start);
        log.breaks = breaks.into_iter().map(|(place, _)| place).collect();
        let last_lookups = log.processes.iter().filter_map(|it| it.lookups.last());
        let cut_lookups = last_lookups.filter(|it| it.is_cut_short());
        let has_messages = log.is_from_jax && !log.processes.is_empty();
        let cut = match (cut_lookups.map(|it| it.line).max(), self.cut_line) {
            (Some(line), _) => Some(format!("the lookup that begins at line {line}")),
            (None, Some(line)) if has_messages => Some(format!("line {line}")),
            _ => None,
        };
        let fault = cut.map(|it| format!("the log is cut short: it ends in the middle of {it}"));
        Reading {
            faults: Vec::from_iter(fault),
            ..Reading::of_any(log.is_from_jax, log)
        }
    }
}

/// A shell's prompt with a launch after it, or the edge of a block of code.
fn break_in(text: &str) -> Option<Kind> {
    const LAUNCHERS: &[&str] = &[
        "python", "srun ", "mpirun ", "mpiexec ", "uv run ", "pytest",
    ];
    if starts_with_any(text.trim_start(), &["```", "~~~", "{code", "{noformat"]) {
        return Some(Kind::Fence);
    }
    memchr::memchr2(b'$', b'%', text.as_bytes())?;
    let (prompt, command) = text.split_once("$ ").or_else(|| text.split_once("% "))?;
    let is_prompt = prompt.len() < 100 && !names::starts_record(prompt);
    let launches = contains_any(command, LAUNCHERS) && !command.contains(" pip ");
    (is_prompt && launches).then_some(Kind::Command)
}

fn names_a_run(text: &str) -> bool {
    const PHRASES: &[&str] = &[
        "second run",
        "third run",
        "next run",
        "2nd run",
        "second launch",
        "second time",
        "rerun",
        "run 2",
        "run 3",
        "run b",
    ];
    let is_prose = text.len() < 200 && !names::starts_record(text);
    is_prose && contains_any(&text.to_ascii_lowercase(), PHRASES)
}

impl LogReader {
    fn add_paragraphs(&mut self) {
        for paragraph in std::mem::take(&mut self.paragraphs.ended) {
            self.add(paragraph);
        }
    }

    fn add(&mut self, paragraph: Paragraph) {
        let Some(parsed) = paragraph.parsed else {
            return self.add_unknown(&paragraph.text, paragraph.line);
        };
        let prefix = paragraph.text[..parsed.start].replace('\n', "");
        let (kind, mut message) = (parsed.message.kind, parsed.message);
        // Other programs also start back ends, count devices and have FDO profiles.
        self.log.is_from_jax |=
            kind < Kind::Starting || kind == Kind::Traced || prefix.contains("jax.");
        self.log.was_thinned |= paragraph.stands_for_others;
        if kind == Kind::Other {
            return;
        }
        let index = self.stream_of(kind, paragraph.label, &prefix);
        let stream = &mut self.streams[index];
        let seconds = match kind {
            Kind::Traced => return stream.note_trace(message),
            Kind::Lowered | Kind::Finished => message.value.take().and_then(|it| it.parse().ok()),
            Kind::Compiling => stream.take_trace(&message),
            _ => None,
        };
        let own_time = clock::within(&prefix);
        let given_time = paragraph.time.filter(|_| own_time.is_none());
        let stamp = given_time.as_ref().unwrap_or(&prefix);
        self.log.year = self.log.year.or_else(|| clock::year_within(stamp));
        let time = own_time.or_else(|| clock::within(stamp));
        let event = Event {
            time: time.map(|it| stream.clock.next(it)),
            message: self.intern(message),
            place: self.count,
            line: paragraph.line,
            seconds,
            thread: thread_in(&prefix),
        };
        self.count += 1;
        self.last = index;
        self.streams[index].add(event, prefix.len());
    }

    fn add_unknown(&mut self, text: &str, line: u64) {
        let first = text.lines().next().unwrap_or_default();
        self.log.is_from_jax |= first.contains("jax._src.") && names::starts_record(first);
        if looks_relevant(first) {
            self.log.is_from_jax |= contains_any(first, &["jax", "get_cache_key"]);
            self.log.not_understood.add(line, first);
        }
    }

    fn add_break(&mut self, kind: Kind) {
        // A job may print such words too, so they count only before a block of code.
        let has_heading = self.heading == Some(self.count);
        let kind = if has_heading { Kind::Command } else { kind };
        match self.breaks.last_mut() {
            Some((place, last)) if *place == self.count => *last = kind.min(*last),
            _ => self.breaks.push((self.count, kind)),
        }
    }

    fn stream_of(&mut self, kind: Kind, mut label: Label, prefix: &str) -> usize {
        // A rank in the logger's own prefix is missing from warnings.
        if kind.is_warning() && label == Label::default() && self.count > 0 {
            return self.last;
        }
        if !kind.is_warning() && label.rank.is_none() {
            label.rank = names::rank_within(prefix);
            label.may_be_pid = label.rank.is_some() && names_only_a_process(prefix);
        }
        let entry = self.streams.entry(label);
        let index = entry.index();
        entry.or_default();
        index
    }

    fn intern(&mut self, mut it: Message) -> Rc<Message> {
        if let Some(known) = self.messages.get(&it) {
            return known.clone();
        }
        let texts = [&mut it.module, &mut it.key, &mut it.subject, &mut it.value];
        for text in texts.into_iter().flatten() {
            *text = interned(&mut self.texts, text.clone());
        }
        interned(&mut self.messages, Rc::new(it))
    }
}

impl Stream {
    fn note_trace(&mut self, message: Message) {
        self.traces.truncate(MAX_TRACES_HELD - 1);
        self.traces.push_front(message);
    }

    /// Those before it were of inner functions, and their time is inside its own.
    fn take_trace(&mut self, compiling: &Message) -> Option<f64> {
        let name = plain_name(compiling.subject.as_deref()?);
        let is_own = |trace: &Message| trace.subject.as_deref().map(plain_name) == Some(name);
        let place = self.traces.iter().position(is_own)?;
        self.traces.split_off(place)[0].number()
    }

    /// Drops the copy that a second handler printed. A repeated flag may be real, so flags stay.
    fn add(&mut self, event: Event, prefix_length: usize) {
        let is_copy = self.events.last().is_some_and(|last| {
            let times = last.time.zip(event.time);
            let is_later = times.is_some_and(|(a, b)| (a - b).abs() > SAME_TIME);
            let is_other_thread = last.thread.zip(event.thread).is_some_and(|(a, b)| a != b);
            let is_other_record =
                is_other_thread || (is_later && prefix_length == self.prefix_length);
            // Where only one kind of line was copied, the trace between two tells them apart.
            let has_other_time = event.seconds.is_some() && event.seconds != last.seconds;
            Rc::ptr_eq(&last.message, &event.message) && !is_other_record && !has_other_time
        });
        if !is_copy || event.message.kind.is_flag() {
            self.events.push(event);
            self.prefix_length = prefix_length;
        }
    }
}

fn names_only_a_process(prefix: &str) -> bool {
    let prefix = prefix.to_ascii_lowercase();
    prefix.contains("proc") && !contains_any(&prefix, &["rank", "process_index"])
}

/// The number after the time in `I1225 10:05:21.109836 140234 compiler.py:98] `.
fn thread_in(prefix: &str) -> Option<u64> {
    let is_absl = prefix.contains(".py:") && prefix.trim_end().ends_with(']');
    is_absl.then(|| prefix.split_whitespace().nth(2)?.parse().ok())?
}

/// A record of one of the cache's loggers, or a record or warning that speaks of the cache.
fn looks_relevant(text: &str) -> bool {
    if !names::starts_record(text) && !text.contains("UserWarning: ") {
        return text.contains("get_cache_key hash");
    }
    let mut loggers = CACHE_LOGGERS.iter().filter_map(|it| text.split_once(it));
    let is_message = |(_, rest): (&str, &str)| {
        let rest = rest.trim_start_matches(|c: char| c.is_lowercase() || c == '_');
        !rest.starts_with('.') && rest.contains(char::is_alphabetic)
    };
    let phrases = ["persistent cache", "compilation cache", "get_cache_key"];
    contains_any(&text.to_ascii_lowercase(), &phrases)
        || (text.contains("jax._src.") && loggers.any(is_message))
}
