//! A message with its place in the log, and who logged it.

use std::rc::Rc;

use super::message::Message;

/// What a prefix says of the process that wrote a line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    pub rank: Option<u32>,
    /// The rank is from `process=71`, which is also how Python's logging gives a pid.
    pub may_be_pid: bool,
    /// A host, a pod or a pid.
    pub name: Option<Rc<str>>,
    /// The host or pod, whether or not there is a rank.
    pub host: Option<Rc<str>>,
    /// The file that the line was quoted from.
    pub file: Option<Rc<str>>,
}

pub struct Event {
    pub message: Rc<Message>,
    /// Its place among all events. Line numbers may repeat or run backwards.
    pub place: usize,
    pub line: u64,
    pub time: Option<f64>,
    /// Of the phase that it ends: for a `Compiling` line, the trace. Without them, most messages are alike.
    pub seconds: Option<f64>,
    /// The thread that absl's prefix names.
    pub thread: Option<u64>,
}
