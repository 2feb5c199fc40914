//! What a trace, a capture or a log says of each process, as a list of events.

pub mod graph;
pub mod log;
mod records;
pub mod stack;
pub mod trace;

use std::rc::Rc;

use whymiss_ingest::text::clock;
use whymiss_model::{Artefact, Signature, words};

use self::graph::Graph;
pub use self::records::{Metrics, State};
use self::stack::Call;
use crate::guards::failure::Failure;
use crate::key::Cache;
use crate::key::component::Components;

/// Of one file. A capture has several for each process.
#[derive(Default)]
pub struct Processes {
    pub all: Vec<Process>,
    pub is_trace: bool,
}

#[derive(Clone, Default)]
pub struct Process {
    pub pid: u32,
    pub rank: Option<u32>,
    /// Of its first and last line, in seconds of a year.
    pub times: Option<[f64; 2]>,
    pub release: Option<Rc<str>>,
    pub events: Vec<(Id, Event)>,
    /// A limit was met, and no line says by which function.
    pub has_unnamed_limit: bool,
}

/// Torch writes it `FRAME/NUMBER`. A frame is one piece of code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id {
    pub frame: u64,
    pub number: u32,
}

#[derive(Clone)]
pub enum Event {
    Called(Rc<Call>),
    Failed(Vec<Failure>),
    Traced(Rc<Graph>),
    HasBackward,
    LookedUp(Rc<Looked>),
    /// The folder that holds the caches.
    Folder(Rc<str>),
    Guarded(Rc<Signature>),
    MetLimit(Limit),
    Ended(Rc<Metrics>),
    /// With its seconds.
    CompiledBackward(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Limit {
    pub most: Option<u32>,
    /// Whether torch raised an error, where otherwise it runs the function uncompiled.
    pub is_fatal: bool,
}

/// One lookup, or a graph for which there could be none.
pub struct Looked {
    pub cache: Cache,
    pub state: State,
    /// Of its record. Inductor writes that when it has compiled.
    pub time: Option<f64>,
    /// Empty unless the trace lists them.
    pub components: Components,
}

impl Process {
    fn saw_time(&mut self, prefix: &str) {
        if let Some(time) = clock::within(prefix) {
            self.times.get_or_insert([time; 2])[1] = time;
        }
    }
}

impl Artefact for Processes {
    fn description(&self) -> String {
        let is_counted = |it: &&(Id, Event)| matches!(it.1, Event::Called(_));
        let count = self
            .all
            .iter()
            .flat_map(|it| &it.events)
            .filter(is_counted)
            .count();
        match self.is_trace {
            true => "torch.compile trace".into(),
            false => format!(
                "torch.compile log with {}",
                words::count(count, "recompile")
            ),
        }
    }

    fn is_log(&self) -> bool {
        true
    }
}

/// The number after the time, in a prefix such as `V1231 05:34:31.807000 24636 guards.py:7323]`.
fn pid_in(text: &str) -> Option<u32> {
    let mut words = text
        .split_whitespace()
        .take(6)
        .skip_while(|it| !clock::fits(it.as_bytes(), "00:00:00.0"));
    words.nth(1)?.parse::<u64>().ok().map(|it| it as u32)
}
