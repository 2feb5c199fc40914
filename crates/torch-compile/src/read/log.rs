//! Reads `TORCH_LOGS=recompiles`, the warning at the limit, and the errors that forbid a recompile.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};

use super::stack::Call;
use super::{Event, Id, Limit, Process, Processes, pid_in};
use crate::guards::failure::{self, Failure};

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
    writers: Vec<Writer>,
    /// By rank and pid.
    places: HashMap<(Option<u32>, u32), usize>,
    last_of_rank: HashMap<Option<u32>, usize>,
    /// The last line of any record that may go on.
    last: Option<u64>,
    kept: usize,
}

/// A function's name, file and first line.
type Code = (Rc<str>, Rc<str>, u32);

#[derive(Default)]
struct Writer {
    process: Process,
    open: Option<Block>,
    /// The last record of each piece of code, with its time.
    latest: HashMap<Code, (Id, Option<f64>)>,
    last_limit: Option<Id>,
}

/// One record of several lines.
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
        if may_matter && self.take(line).is_some() {
            self.kept += 1;
        }
        if self.last.is_some() {
            Next::Line
        } else {
            Next::Trigger
        }
    }

    fn kept(&self) -> usize {
        self.kept
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.writers.iter_mut().for_each(Writer::close);
        // The first record of an excerpt is often cut, and the whole ones say the same.
        let is_unnamed = |event: Option<&(Id, Event)>| matches!(event, Some((_, Event::Called(call))) if &*call.name == UNNAMED);
        let all = self.writers.into_iter().map(|Writer { mut process, .. }| {
            if is_unnamed(process.events.first()) && process.events.len() > 2 {
                process.events.drain(..2);
            }
            process
        });
        let all = Vec::from_iter(all.filter(|it| !it.events.is_empty() || it.has_unnamed_limit));
        let artefact = (!all.is_empty()).then(|| {
            Rc::new(Processes {
                all,
                is_trace: false,
            }) as _
        });
        Reading {
            artefacts: Vec::from_iter(artefact),
            ..Reading::default()
        }
    }
}

impl LogReader {
    /// `None` unless something is kept of the line.
    fn take(&mut self, line: &Line) -> Option<()> {
        // Further on, a dash may be an item of the reporter's own list.
        let is_logged = line.text.contains("__recompiles") || line.text.contains("convert_frame");
        let reason = listed_reason(line.text)
            .filter(|_| is_logged || self.last == Some(line.number.saturating_sub(1)));
        let (form, [a, b, c]) = match reason {
            Some(reason) => (Form::Reason, [reason.into(), String::new(), String::new()]),
            None => FORMS.read(line.text)?,
        };
        let at = self.writer_of(line, matches!(form, Form::Recompiling | Form::Warning));
        let (writer, time) = (&mut self.writers[at], clock::within(line.text));
        let begin = |writer: &mut Writer, call, limit| {
            writer.close();
            writer.process.saw_time(line.time.unwrap_or(line.text));
            writer.open = Some(Block {
                id: id_in(line.text),
                time,
                call,
                limit,
                reasons: Vec::new(),
                reason_count: 0,
            });
        };
        match form {
            Form::Recompiling => {
                let (name, place) = a.split_once(" in ")?;
                begin(
                    writer,
                    Some(Call::at(bare(name), bare(place.split("', ").next()?))),
                    None,
                );
                if let Some((_, reason)) = place.split_once("guard failure: ") {
                    writer
                        .open
                        .as_mut()?
                        .add_reason(reason.trim_end().trim_end_matches("\")"));
                }
            }
            Form::Forbidden => begin(
                writer,
                Some(Call::at(bare(&b), &format!("{}:{}", bare(&a), bare(&c)))),
                None,
            ),
            Form::Warning => begin(
                writer,
                None,
                Some(Limit {
                    most: bare(&b).parse().ok(),
                    is_fatal: false,
                }),
            ),
            Form::Function => {
                writer.open.as_mut().filter(|it| it.call.is_none())?.call =
                    Some(Call::at(bare(&a), bare(&b)))
            }
            Form::Heading => {}
            Form::Reason | Form::LastReason => {
                if writer.open.is_none() && is_logged {
                    begin(writer, Some(Call::at(UNNAMED, "")), None);
                }
                let block = writer.open.as_mut().filter(|it| {
                    it.limit.is_none() && matches!(form, Form::Reason) || it.reasons.is_empty()
                })?;
                self.last = Some(line.number);
                return block.add_reason(&a);
            }
            Form::Error => writer.raise(),
        }
        self.last = Some(line.number);
        Some(())
    }

    /// A line with no prefix goes on from the last one of its rank.
    fn writer_of(&mut self, line: &Line, begins_record: bool) -> usize {
        let pid = pid_in(line.text);
        let at = self
            .last_of_rank
            .get(&line.rank)
            .copied()
            .filter(|_| pid.is_none() && !begins_record);
        let (rank, pid) = (line.rank, pid.unwrap_or(0));
        let at = at.unwrap_or_else(|| {
            *self.places.entry((rank, pid)).or_insert_with(|| {
                self.writers.push(Writer {
                    process: Process {
                        rank,
                        pid,
                        ..Process::default()
                    },
                    ..Writer::default()
                });
                self.writers.len() - 1
            })
        });
        self.last_of_rank.insert(rank, at);
        at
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
        (self.reasons.len() < failure::MAX_REASONS).then(|| {
            self.reasons
                .push((against, text.trim_start_matches(['[', '"']).into()))
        })
    }
}

impl Writer {
    fn close(&mut self) {
        let Some(block) = self.open.take() else {
            return;
        };
        let Some(call) = block.call else {
            self.process.has_unnamed_limit = true;
            return;
        };
        let (frames, code) = (
            self.latest.len() as u64,
            (call.name.clone(), call.file.clone(), call.line),
        );
        let latest = self.latest.get(&code).copied();
        // Older releases number neither the compile nor the reasons.
        let id = block.id.unwrap_or_else(|| {
            let named = block
                .reasons
                .iter()
                .filter_map(|it| it.0?.checked_add(1))
                .max();
            let counted = match block.limit {
                Some(limit) => limit.most.max(latest.map(|it| it.0.number)),
                None => {
                    Some(block.reason_count).max(latest.map(|it| it.0.number.saturating_add(1)))
                }
            };
            Id {
                frame: latest.map_or(frames, |it| it.0.frame),
                number: named.or(counted).unwrap_or(0).max(1),
            }
        });
        let is_told =
            latest.is_some_and(|it| it.0 == id && (block.limit.is_some() || it.1 == block.time));
        self.latest.insert(code, (id, block.time));
        let against = |at: usize| id.number.saturating_sub(at as u32 + 1);
        let failures = block
            .reasons
            .iter()
            .enumerate()
            .map(|(at, (named, text))| Failure::parse(text, named.unwrap_or(against(at))));
        let events = [
            Event::Called(Rc::new(call)),
            Event::Failed(failures.collect()),
        ]
        .into_iter()
        .filter(|_| !is_told);
        self.process.events.extend(
            events
                .chain(block.limit.map(Event::MetLimit))
                .map(|it| (id, it)),
        );
        self.last_limit = block.limit.map(|_| id).or(self.last_limit);
    }

    fn raise(&mut self) {
        self.close();
        match self.last_limit {
            Some(id) => self.process.events.push((
                id,
                Event::MetLimit(Limit {
                    most: None,
                    is_fatal: true,
                }),
            )),
            None => self.process.has_unnamed_limit = true,
        }
    }
}

/// What follows the dash of an item in a list of reasons, whatever the logger put before it.
fn listed_reason(text: &str) -> Option<&str> {
    let (before, reason) = text.split_once("- ")?;
    let before = before.trim_end();
    (before.is_empty() || before.ends_with(']') && before.contains("__recompiles"))
        .then_some(reason)
}

/// Such as `[0/8]`, or `[0/1_1]` for a second attempt.
fn id_in(text: &str) -> Option<Id> {
    let id = |tag: &str| {
        let (frame, number) = tag.split_once(']')?.0.split('_').next()?.rsplit_once('/')?;
        Some(Id {
            frame: frame.parse().ok()?,
            number: number.parse().ok()?,
        })
    };
    text.split('[').skip(1).take(4).find_map(id)
}

fn bare(text: &str) -> &str {
    text.trim_matches([' ', '\'', '"', '`'])
}
