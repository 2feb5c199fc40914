//! When a run began, and how much of it the inputs show.

use whymiss_report::End;

#[derive(Clone, Debug, Default)]
pub struct Extent {
    pub end: End,
    pub is_running: bool,
    /// From the job's start to its end.
    pub wall_seconds: Option<f64>,
    pub is_captured: bool,
    /// The captures that it was read from besides its origin, by their folders.
    pub other_captures: Vec<String>,
    /// Equal for the two launches of one `--twice`, which share no cache with any other.
    pub stand_in_cache: Option<String>,
    pub start: Option<Start>,
    /// True for a log with no line that shows the process starting.
    pub may_lack_start: bool,
    /// The ranks whose logs have no line that shows the process ending.
    pub open_ends: Vec<Option<u32>>,
}

/// Only times from one kind of clock can be compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    pub clock: Clock,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    SinceEpoch,
    /// A log's local date and time.
    Dated,
    /// The same, from a logger that leaves out the year.
    Yearless,
}

impl Start {
    pub fn earliest(starts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let starts = starts.into_iter();
        starts.min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }
}

impl Extent {
    pub fn has_ended_early(&self) -> bool {
        self.end >= End::Failed || self.is_running
    }
}
