//! Turns the lines of a file into events, sorted by who logged them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock, names};
use whymiss_model::interned;

use super::event::{Event, Label};
use super::log::Log;
use super::message::{Kind, Message};
use super::wrapping::{Paragraph, Wrapping};
use super::{grammar, splitter};
use crate::functions::plain_name;

/// Two handlers print one record's time to different precisions.
const SAME_TIME: f64 = 0.0015;
/// Threads may trace other functions between the trace of one and its compile.
const MAX_TRACES_HELD: usize = 8;

#[derive(Default)]
pub struct LogReader {
    wrapping: Wrapping,
    events: Events,
    cut_line: Option<u64>,
}

#[derive(Default)]
struct Events {
    streams: Vec<Stream>,
    places: HashMap<Label, usize>,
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
    log: Log,
}

#[derive(Default)]
struct Stream {
    label: Label,
    clock: clock::Steady,
    events: Vec<Event>,
    /// The length of the last event's prefix, which tells one handler's format from another's.
    prefix_length: usize,
    /// The latest traces that no compile has followed.
    traces: VecDeque<Message>,
}
impl LineReader for LogReader {
    fn triggers(&self) -> &'static [&'static str] {
        &grammar::GRAMMAR.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        let events = &mut self.events;
        self.cut_line =
            (line.is_unended && grammar::GRAMMAR.is_cut(line.text)).then_some(line.number);
        let next = self.wrapping.read(line, |paragraph| events.add(paragraph));
        if let Some(kind) = break_in(line.text) {
            self.wrapping.flush(|paragraph| events.add(paragraph));
            events.add_break(kind);
        } else if names_a_run(line.text) {
            events.heading = Some(events.count);
        }
        next
    }

    fn kept(&self) -> usize {
        self.events.count
    }

    fn kept_texts(&self) -> usize {
        self.events.messages.len()
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.wrapping.flush(|paragraph| self.events.add(paragraph));
        let Events {
            streams,
            breaks,
            mut log,
            ..
        } = self.events;
        for stream in streams {
            log.processes
                .extend(splitter::split(stream.label, &stream.events, &breaks));
        }
        log.processes.sort_by_key(|process| process.places.start);
        log.breaks = breaks.into_iter().map(|(place, _)| place).collect();
        let mut reading = Reading::default();

        let last_lookups = log.processes.iter().filter_map(|it| it.lookups.last());
        let cut = last_lookups
            .filter(|it| it.is_cut_short())
            .map(|it| it.line)
            .max();
        reading.faults.extend(cut.map(|line| format!("the log is cut short: it ends in the middle of the lookup that begins at line {line}")));
        if log.is_from_jax {
            let in_mid_line = self
                .cut_line
                .filter(|_| cut.is_none() && !log.processes.is_empty());
            reading.faults.extend(
                in_mid_line.map(|line| {
                    format!("the log is cut short: it ends in the middle of line {line}")
                }),
            );
            reading.artefacts.push(Rc::new(log));
        }
        reading
    }
}

/// A shell's prompt with a launch after it, or the edge of a block of code.
fn break_in(text: &str) -> Option<Kind> {
    const LAUNCHERS: &[&str] = &[
        "python", "srun ", "mpirun ", "mpiexec ", "uv run ", "pytest",
    ];
    if ["```", "~~~", "{code", "{noformat"]
        .iter()
        .any(|fence| text.trim_start().starts_with(fence))
    {
        return Some(Kind::Fence);
    }
    memchr::memchr2(b'$', b'%', text.as_bytes())?;
    let (prompt, command) = text.split_once("$ ").or_else(|| text.split_once("% "))?;
    let is_prompt = prompt.len() < 100 && !names::starts_record(prompt);
    let launches =
        LAUNCHERS.iter().any(|name| command.contains(name)) && !command.contains(" pip ");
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
    is_prose && {
        let text = text.to_ascii_lowercase();
        PHRASES.iter().any(|it| text.contains(it))
    }
}

impl Events {
    fn add(&mut self, paragraph: Paragraph) {
        let Paragraph {
            text,
            parsed,
            mut label,
            line,
            time,
            stands_for_others,
        } = paragraph;
        let Some(mut parsed) = parsed else {
            return self.add_unknown(&text, line);
        };
        let prefix = text[..parsed.start].replace('\n', "");
        let kind = parsed.message.kind;
        // Other programs also start back ends, count devices and have FDO profiles.
        self.log.is_from_jax |=
            kind < Kind::Starting || kind == Kind::Traced || prefix.contains("jax.");
        self.log.was_thinned |= stands_for_others;
        if kind == Kind::Other {
            return;
        }
        let stream = if kind.is_warning() && label == Label::default() && self.count > 0 {
            // A rank in the logger's own prefix is missing from warnings.
            self.last
        } else {
            if !kind.is_warning() && label.rank.is_none() {
                label.rank = names::rank_within(&prefix);
                label.may_be_pid = label.rank.is_some() && names_only_a_process(&prefix);
            }
            self.stream_of(label)
        };
        if kind == Kind::Traced {
            return self.streams[stream].note_trace(parsed.message);
        }
        let seconds = match kind {
            Kind::Lowered | Kind::Finished => {
                parsed.message.value.take().and_then(|it| it.parse().ok())
            }
            _ => self.streams[stream].take_trace(&parsed.message),
        };
        let own_time = clock::within(&prefix);
        let stamp = time
            .as_deref()
            .filter(|_| own_time.is_none())
            .unwrap_or(&prefix);
        if self.log.year.is_none() {
            self.log.year = clock::year_within(stamp);
        }
        let event = Event {
            message: self.intern(parsed.message),
            place: self.count,
            line,
            time: own_time
                .or_else(|| clock::within(stamp))
                .map(|it| self.streams[stream].clock.next(it)),
            seconds,
            thread: thread_in(&prefix),
        };
        self.count += 1;
        self.last = stream;
        self.streams[stream].add(event, prefix.len());
    }

    fn add_unknown(&mut self, text: &str, line: u64) {
        let first = text.lines().next().unwrap_or_default();
        self.log.is_from_jax |= first.contains("jax._src.") && names::starts_record(first);
        if looks_relevant(first) {
            self.log.is_from_jax |= first.contains("jax") || first.contains("get_cache_key");
            self.log.not_understood.add(line, first);
        }
    }

    fn add_break(&mut self, kind: Kind) {
        // A job may print such words too, so they count only before a block of code.
        let kind = if self.heading == Some(self.count) {
            Kind::Command
        } else {
            kind
        };
        match self.breaks.last_mut() {
            Some((place, last)) if *place == self.count => *last = kind.min(*last),
            _ => self.breaks.push((self.count, kind)),
        }
    }

    fn stream_of(&mut self, label: Label) -> usize {
        *self.places.entry(label).or_insert_with_key(|label| {
            self.streams.push(Stream {
                label: label.clone(),
                ..Stream::default()
            });
            self.streams.len() - 1
        })
    }

    fn intern(&mut self, mut message: Message) -> Rc<Message> {
        if let Some(known) = self.messages.get(&message) {
            return known.clone();
        }
        let Message {
            module,
            key,
            subject,
            value,
            ..
        } = &mut message;
        for text in [module, key, subject, value].into_iter().flatten() {
            *text = interned(&mut self.texts, text.clone());
        }
        let message = Rc::new(message);
        self.messages.insert(message.clone());
        message
    }
}

impl Stream {
    fn note_trace(&mut self, message: Message) {
        self.traces.truncate(MAX_TRACES_HELD - 1);
        self.traces.push_front(message);
    }

    /// Those before it were of inner functions, and their time is inside its own.
    fn take_trace(&mut self, compiling: &Message) -> Option<f64> {
        let name = plain_name(
            compiling
                .subject
                .as_deref()
                .filter(|_| compiling.kind == Kind::Compiling)?,
        );
        let place = self
            .traces
            .iter()
            .position(|it| it.subject.as_deref().map(plain_name) == Some(name))?;
        self.traces.split_off(place)[0].number()
    }

    /// Drops the copy that a second handler printed. A repeated flag may be real, so flags stay.
    fn add(&mut self, event: Event, prefix_length: usize) {
        let is_copy = self.events.last().is_some_and(|last| {
            let is_later = last
                .time
                .zip(event.time)
                .is_some_and(|(a, b)| (a - b).abs() > SAME_TIME);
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
    prefix.contains("proc") && !prefix.contains("rank") && !prefix.contains("process_index")
}

/// The number after the time in `I1225 10:05:21.109836 140234 compiler.py:98] `.
fn thread_in(prefix: &str) -> Option<u64> {
    let is_absl = prefix.contains(".py:") && prefix.trim_end().ends_with(']');
    prefix
        .split_whitespace()
        .nth(2)
        .filter(|_| is_absl)?
        .parse()
        .ok()
}

/// A record of one of the cache's loggers, or a record or warning that speaks of the cache.
fn looks_relevant(text: &str) -> bool {
    let from_logger = |logger: &&str| {
        let message = text
            .split_once(*logger)
            .map(|(_, rest)| rest.trim_start_matches(|c: char| c.is_lowercase() || c == '_'));
        message.is_some_and(|rest| !rest.starts_with('.') && rest.contains(char::is_alphabetic))
    };
    let is_record = names::starts_record(text) || text.contains("UserWarning: ");
    if !is_record {
        return text.contains("get_cache_key hash");
    }
    let lower = text.to_ascii_lowercase();
    let phrases = ["persistent cache", "compilation cache", "get_cache_key"];
    phrases.iter().any(|phrase| lower.contains(phrase))
        || (text.contains("jax._src.") && grammar::CACHE_LOGGERS.iter().any(from_logger))
}
