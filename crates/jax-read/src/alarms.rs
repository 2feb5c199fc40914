//! Warnings about slow compiles, and errors about forbidden ones. XLA's take several lines.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::phrases::contains_any;
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};
use whymiss_model::Artefact;
use whymiss_model::words::shorten;

#[derive(Clone, Copy)]
enum Kind {
    Took,
    SlowCompile,
    Folding,
    Retracing,
    Constants,
    Forbidden,
}

#[rustfmt::skip]
static GRAMMAR: LazyLock<Grammar<Phrase<Kind>>> = LazyLock::new(|| Grammar::new(&[
    (Kind::Took, "[The operation took ]{time}"),
    (Kind::SlowCompile, "[Very slow compile]"),
    (Kind::Folding, "[Constant folding an] instruction is taking >"),
    (Kind::Retracing, "[re-tracing function ]{function} for `jit`"),
    (Kind::Constants, "A large amount of [constants were captured] during lowering ({size} total)"),
    (Kind::Forbidden, "compilation [occurred but was forbidden]"),
]));

/// An alarm's text follows its time within this many lines.
const MAX_LINES_BETWEEN: u8 = 5;

#[derive(Default)]
pub struct Alarms {
    /// By module.
    pub slow_compiles: Vec<Alarm>,
    /// By instruction.
    pub foldings: Vec<Alarm>,
    /// The functions, each as "step at train.py:7".
    pub forbidden_traces: Vec<String>,
    pub has_forbidden_compile: bool,
    /// The size of the constants that a function closed over, such as "6.71GB".
    pub captured_size: Option<String>,
}

pub struct Alarm {
    pub subject: String,
    /// `None` until the work has ended.
    pub seconds: Option<f64>,
    pub rank: Option<u32>,
}

impl Artefact for Alarms {
    fn description(&self) -> String {
        "warnings about slow compiles".into()
    }

    fn is_log(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct AlarmReader {
    alarms: Alarms,
    /// When the work ends, XLA prints its time and then the alarm again.
    took: Option<f64>,
    awaits_instruction: bool,
    lines_left: u8,
}

impl LineReader for AlarmReader {
    fn triggers(&self) -> &'static [&'static str] {
        &GRAMMAR.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        let (alarms, Line { text, rank, .. }) = (&mut self.alarms, *line);
        self.lines_left = self.lines_left.saturating_sub(1);
        match GRAMMAR.read(text) {
            Some((Kind::Took, [time])) => {
                (self.took, self.lines_left) = (seconds(&time), MAX_LINES_BETWEEN)
            }
            Some((Kind::SlowCompile, _)) => {
                let named = text.split_once("[Compiling module ");
                let module = named.and_then(|it| it.1.split([']', ' ']).next());
                let module = module.unwrap_or("a module");
                add(&mut alarms.slow_compiles, module, self.took.take(), rank);
            }
            Some((Kind::Folding, _)) => {
                (self.awaits_instruction, self.lines_left) = (true, MAX_LINES_BETWEEN)
            }
            // A traceback quotes the lines of source that these two come from.
            Some((Kind::Retracing, [function])) if !function.contains('{') => {
                alarms.forbidden_traces.push(shorten(function.trim(), 300))
            }
            Some((Kind::Constants, [size])) if !size.contains('{') => {
                alarms.captured_size = Some(shorten(size.trim(), 20))
            }
            Some((Kind::Forbidden, _)) => alarms.has_forbidden_compile = true,
            _ if self.awaits_instruction && contains_any(text, &[" = ", "(displaying"]) => {
                self.awaits_instruction = false;
                add(&mut alarms.foldings, text.trim(), self.took.take(), rank);
            }
            _ => {}
        }
        if self.lines_left > 0 {
            return Next::Line;
        }
        self.took = None;
        if std::mem::take(&mut self.awaits_instruction) {
            add(&mut alarms.foldings, "", None, rank);
        }
        Next::Trigger
    }

    fn kept(&self) -> usize {
        let it = &self.alarms;
        let listed = it.slow_compiles.len() + it.foldings.len() + it.forbidden_traces.len();
        listed + it.captured_size.iter().len() + usize::from(it.has_forbidden_compile)
    }

    fn finish(mut self: Box<Self>) -> Reading {
        if self.awaits_instruction {
            add(&mut self.alarms.foldings, "", self.took, None);
        }
        Reading::of_any(self.kept() > 0, self.alarms)
    }
}

fn add(alarms: &mut Vec<Alarm>, subject: &str, seconds: Option<f64>, rank: Option<u32>) {
    const MAX_UNDER_WAY: usize = 64;
    let subject = shorten(subject, 2000);
    let mut latest = alarms.iter_mut().rev().take(MAX_UNDER_WAY);
    match latest.find(|it| it.subject == subject && it.rank == rank && it.seconds.is_none()) {
        Some(begun) => begun.seconds = seconds,
        None => alarms.push(Alarm {
            subject,
            seconds,
            rank,
        }),
    }
}

/// Such as `5m24.4s`.
fn seconds(text: &str) -> Option<f64> {
    let parts = clock::duration_parts(text.split_whitespace().next()?)?;
    Some(parts.iter().map(|(count, unit)| count * unit).sum())
}
