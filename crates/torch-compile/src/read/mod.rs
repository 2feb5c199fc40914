//! What a trace, a capture or a log says of each process, as a list of events.

pub mod graph;
pub mod log;
mod records;
pub mod stack;
pub mod trace;

use whymiss_ingest::text::clock;
use whymiss_model::Artefact;

pub use self::graph::Graph;
pub use self::records::Metrics;
pub use self::stack::Call;
use crate::guards::failure::Failure;
use crate::prelude::*;

/// Of one file. A capture has several files for each process.
pub struct Processes(pub Vec<Process>);

#[derive(Clone, Default)]
pub struct Process {
    pub pid: u32,
    pub rank: Option<u32>,
    /// False if only a log tells of it.
    pub is_traced: bool,
    /// Of its first and last line, in seconds of a year.
    pub times: Option<[f64; 2]>,
    pub release: Option<Rc<str>>,
    pub events: Vec<(Id, Event)>,
    /// A limit was met, and no line says by which function.
    pub has_unnamed_limit: bool,
    /// These two are set at assembly: its file or its capture, and the launch that the capture names.
    pub origin: Rc<str>,
    pub launch: Option<String>,
}

/// Torch writes it `FRAME/NUMBER`. A frame is one piece of code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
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
    LookedUp(Rc<Key>),
    /// The folder that holds the caches.
    Folder(Rc<str>),
    Guarded(Rc<Signature>),
    MetLimit(Limit),
    Ended(Rc<Metrics>),
    /// With its seconds.
    CompiledBackward(f64),
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: Option<u32>,
    /// Whether torch raised an error, where otherwise it runs the function uncompiled.
    pub is_fatal: bool,
}

impl Process {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && !self.has_unnamed_limit
    }

    fn saw_time(&mut self, prefix: &str) {
        if let Some(time) = clock::within(prefix) {
            self.times.get_or_insert([time; 2])[1] = time;
        }
    }
}

impl Artefact for Processes {
    fn description(&self) -> String {
        if self.0.iter().all(|it| it.is_traced) {
            return "torch.compile trace".into();
        }
        let events = self.0.iter().flat_map(|it| &it.events);
        let calls = events.filter(|it| matches!(it.1, Event::Called(_)));
        let recompiles = words::count(calls.count(), "recompile");
        format!("torch.compile log with {recompiles}")
    }

    fn is_log(&self) -> bool {
        true
    }
}

/// The number after the time, in a prefix such as `V1231 05:34:31.807000 24636 guards.py:7323]`.
fn pid_in(text: &str) -> Option<u32> {
    let mut words = text.split_whitespace().take(6);
    words.find(|it| clock::fits(it.as_bytes(), "00:00:00.0"))?;
    words.next()?.parse::<u64>().ok().map(|it| it as u32)
}
