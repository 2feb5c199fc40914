//! Reads `TORCH_LOGS=recompiles`, the warning at the limit, and the errors that forbid a recompile.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};

use super::{Call, Event, Id, Limit, Process, Processes, pid_in};
use crate::guards::failure::{self, Failure};
use crate::prelude::*;

/// A record is taken to have ended after so many lines of something else.
const MAX_GAP: u64 = 64;
/// For reasons whose first line the reporter left out.
const UNNAMED: &str = "A function";

#[derive(Clone, Copy)]
enum Form {
    Recompiling,
    Forbidden,
    Warning,
    Function,
    Heading,
    Reason,
    LastReason,
    Error,
}

#[rustfmt::skip]
static FORMS: LazyLock<Grammar<Phrase<Form>>> = LazyLock::new(|| Grammar::new(&[
    (Form::Recompiling, "[Recompiling function] {code}"),
    (Form::Forbidden, "[fail_on_recompile]. filename: {file}, function name: {name}, line number: {line}"),
    (Form::Warning, "[dynamo hit config].{limit} ({most})"),
    (Form::Function, "function: {name} ({place})"),
    (Form::Heading, "triggered by the following guard failure"),
    (Form::LastReason, "[last reason]:{reason}"),
    (Form::LastReason, "reasons: {reason}"),
    (Form::Error, "[_dynamo.exc.]FailOnRecompileLimitHit"),
    (Form::Error, "_dynamo.exc.FailOnCacheLimitHit"),
    (Form::Error, "_dynamo.exc.RecompileLimitExceeded"),
    (Form::Error, "_dynamo.exc.CacheLimitExceeded"),
    (Form::Error, "_dynamo.exc.Unsupported: cache_size_limit reached"),
    (Form::Error, "_dynamo.exc.Unsupported: recompile_limit reached"),
    (Form::Error, "_dynamo.exc.Unsupported: Dynamo recompile limit exceeded"),
]));

#[derive(Default)]
pub struct LogReader {
    /// By rank and pid.
    writers: IndexMap<(Option<u32>, u32), Writer>,
    last_pids: HashMap<Option<u32>, u32>,
    /// The last line of any record that may go on.
    last: Option<u64>,
    kept: usize,
}

#[derive(Default)]
struct Writer {
    process: Process,
    open: Option<Block>,
    /// The last record of each piece of code, with its time.
    latest: HashMap<Rc<Call>, (Id, Option<f64>)>,
    last_limit: Option<Id>,
}

/// One record of several lines.
#[derive(Default)]
struct Block {
    id: Option<Id>,
    time: Option<f64>,
    call: Option<Call>,
    limit: Option<Limit>,
    reasons: Vec<(Option<u32>, String)>,
    reason_count: u32,
}

impl LineReader for LogReader {
    fn triggers(&self) -> &'static [&'static str] {
        &FORMS.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        self.last = self.last.filter(|it| line.number <= it + MAX_GAP);
        let may_matter = self.last.is_some()
            || line.text.contains("__recompiles")
            || FORMS.triggers.iter().any(|it| line.text.contains(it));
        self.kept += usize::from(may_matter && self.take(line).is_some());
        self.last.map_or(Next::Trigger, |_| Next::Line)
    }

    fn kept(&self) -> usize {
        self.kept
    }

    fn finish(self: Box<Self>) -> Reading {
        let (mut all, mut reading) = (Vec::new(), Reading::default());
        for (identity, mut writer) in self.writers {
            writer.close();
            let mut process = writer.process;
            (process.rank, process.pid) = identity;
            // The first record of an excerpt is often cut, and the whole ones say the same.
            if let [(_, Event::Called(first)), _, _, ..] = &process.events[..]
                && &*first.name == UNNAMED
            {
                process.events.drain(..2);
            }
            all.extend((!process.is_empty()).then_some(process));
        }
        if !all.is_empty() {
            reading.artefacts.push(Rc::new(Processes(all)));
        }
        reading
    }
}

impl LogReader {
    /// `None` unless something is kept of the line.
    fn take(&mut self, line: &Line) -> Option<()> {
        // Further on, a dash may be an item of the reporter's own list.
        let is_logged = line.text.contains("__recompiles") || line.text.contains("convert_frame");
        let is_next = self.last == Some(line.number.saturating_sub(1));
        let (form, [a, b, c]) = match listed_reason(line.text).filter(|_| is_logged || is_next) {
            Some(reason) => (Form::Reason, [reason, "", ""].map(String::from)),
            None => FORMS.read(line.text)?,
        };
        // A line with no prefix goes on from the last one of its rank.
        let pid = self.last_pids.entry(line.rank).or_default();
        let begins_record = matches!(form, Form::Recompiling | Form::Warning);
        *pid = pid_in(line.text).unwrap_or(if begins_record { 0 } else { *pid });
        let writer = self.writers.entry((line.rank, *pid)).or_default();
        match form {
            Form::Recompiling => {
                let (name, place) = a.split_once(" in ")?;
                let block = writer.begin(line);
                block.call = Some(call_at(name, place.split("', ").next()?));
                if let Some((_, reason)) = place.split_once("guard failure: ") {
                    block.add_reason(reason.trim_end().trim_end_matches("\")"));
                }
            }
            Form::Forbidden => {
                let place = format!("{}:{}", bare(&a), bare(&c));
                writer.begin(line).call = Some(call_at(&b, &place));
            }
            Form::Warning => {
                let (most, is_fatal) = (bare(&b).parse().ok(), false);
                writer.begin(line).limit = Some(Limit { most, is_fatal });
            }
            Form::Function => {
                writer.open.as_mut().filter(|it| it.call.is_none())?.call = Some(call_at(&a, &b));
            }
            Form::Heading => {}
            Form::Reason | Form::LastReason => {
                if writer.open.is_none() && is_logged {
                    writer.begin(line).call = Some(call_at(UNNAMED, ""));
                }
                let block = writer.open.as_mut().filter(|it| {
                    it.reasons.is_empty() || it.limit.is_none() && matches!(form, Form::Reason)
                })?;
                self.last = Some(line.number);
                return block.add_reason(&a);
            }
            Form::Error => writer.raise(),
        }
        self.last = Some(line.number);
        Some(())
    }
}

impl Block {
    /// The lines of a user's stack are listed in the same way, with no number.
    fn add_reason(&mut self, text: &str) -> Option<()> {
        let (against, text) = failure::numbered(text);
        if against.is_none() && self.reasons.first().is_some_and(|it| it.0.is_some()) {
            return None;
        }
        self.reason_count += 1;
        let text = text.trim_start_matches(['[', '"']);
        let has_room = self.reasons.len() < failure::MAX_REASONS;
        has_room.then(|| self.reasons.push((against, text.into())))
    }

    /// Older releases number neither the compile nor the reasons. `last` is of the same code.
    fn number(&self, last: Option<u32>) -> u32 {
        let named = self.reasons.iter().filter_map(|it| it.0?.checked_add(1));
        let counted = match self.limit {
            Some(limit) => limit.most.max(last),
            None => Some(self.reason_count).max(last.map(|it| it.saturating_add(1))),
        };
        named.max().or(counted).unwrap_or(0).max(1)
    }
}

impl Writer {
    fn begin(&mut self, line: &Line) -> &mut Block {
        self.close();
        self.process.saw_time(line.time.unwrap_or(line.text));
        let block = self.open.insert(Block::default());
        (block.id, block.time) = (id_in(line.text), clock::within(line.text));
        block
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.take() else {
            return;
        };
        let Some(call) = block.call.take().map(Rc::new) else {
            self.process.has_unnamed_limit = true;
            return;
        };
        let latest = self.latest.get(&call).copied();
        let frame = latest.map_or(self.latest.len() as u64, |it| it.0.frame);
        let number = block.number(latest.map(|it| it.0.number));
        let id = block.id.unwrap_or(Id { frame, number });
        self.latest.insert(call.clone(), (id, block.time));
        let mut add = |event| self.process.events.push((id, event));
        if latest.is_none_or(|it| it.0 != id || block.limit.is_none() && it.1 != block.time) {
            let failures = block.reasons.iter().zip(1..).map(|((named, text), back)| {
                Failure::parse(text, named.unwrap_or(id.number.saturating_sub(back)))
            });
            add(Event::Called(call));
            add(Event::Failed(failures.collect()));
        }
        if let Some(limit) = block.limit {
            add(Event::MetLimit(limit));
            self.last_limit = Some(id);
        }
    }

    fn raise(&mut self) {
        self.close();
        let (most, is_fatal) = (None, true);
        let event = Event::MetLimit(Limit { most, is_fatal });
        match self.last_limit {
            Some(id) => self.process.events.push((id, event)),
            None => self.process.has_unnamed_limit = true,
        }
    }
}

/// From a place such as `train.py:3`.
fn call_at(name: &str, place: &str) -> Call {
    let parts = bare(place).rsplit_once(':');
    let parts = parts.and_then(|(file, line)| Some((file, line.parse().ok()?)));
    let (file, line) = parts.unwrap_or((bare(place), 0));
    Call::new(bare(name), file, line)
}

/// What follows the dash of an item in a list of reasons, whatever the logger put before it.
fn listed_reason(text: &str) -> Option<&str> {
    let (before, reason) = text.split_once("- ")?;
    let before = before.trim_end();
    let is_prefix = before.ends_with(']') && before.contains("__recompiles");
    (before.is_empty() || is_prefix).then_some(reason)
}

/// Such as `[0/8]`, or `[0/1_1]` for a second attempt.
fn id_in(text: &str) -> Option<Id> {
    text.split('[').skip(1).take(4).find_map(|tag| {
        let (frame, number) = tag.split_once(']')?.0.split('_').next()?.rsplit_once('/')?;
        let (frame, number) = (frame.parse().ok()?, number.parse().ok()?);
        Some(Id { frame, number })
    })
}

fn bare(text: &str) -> &str {
    text.trim_matches([' ', '\'', '"', '`'])
}
