//! Puts the records of an export in order of time. Log services hand out the newest first.

use std::cmp::Ordering;

use itertools::Itertools;

use super::clock::{self, Time};
use super::layout::Layout;
use super::names;

const SAMPLED_LINES: usize = 400;

/// The lines of a log that is out of order, until its end has come.
pub struct HeldLines {
    is_backwards: bool,
    /// Whether every record has a date, so that no duration can be mistaken for a time.
    is_sortable: bool,
    lines: Vec<(u64, Box<[u8]>)>,
    pub size: usize,
}

impl HeldLines {
    /// `None` if the start of the file is in order.
    pub fn if_needed(layout: &Layout, start: &[u8]) -> Option<Self> {
        let lines = start.split(|&byte| byte == b'\n');
        let sample = lines.filter(|it| !it.trim_ascii().is_empty());
        let times = sample.take(SAMPLED_LINES).map(|it| times_of(layout, it));
        let (times, logged): (Vec<_>, Vec<_>) = times.unzip();
        let dated = times.iter().flatten().filter(|it| it.has_date()).count();
        let is_sortable = 10 * dated >= 8 * times.len();
        // The message's own time decides where those of the export are equal.
        let [back, on] = match steps(&times) {
            [0, 0] => steps(&logged),
            steps => steps,
        };
        let is_backwards = (back >= 2 || is_sortable) && back > 4 * on;
        let is_shuffled =
            is_sortable && back > 0 && (10 * back > on || times.len() < SAMPLED_LINES);
        (is_backwards || is_shuffled).then(|| Self {
            is_backwards,
            is_sortable,
            lines: Vec::new(),
            size: 0,
        })
    }

    pub fn push(&mut self, number: u64, line: &[u8]) {
        self.size += line.len() + size_of::<(u64, Box<[u8]>)>();
        self.lines.push((number, line.into()));
    }

    pub fn in_order(mut self, layout: &Layout) -> Vec<(u64, Box<[u8]>)> {
        if self.is_backwards {
            self.lines.reverse();
        }
        if self.is_sortable {
            self.lines.retain(|(_, line)| !line.trim_ascii().is_empty());
            let mut last = None;
            self.lines.sort_by_cached_key(|(_, line)| {
                last = times_of(layout, line).0.or(last);
                last
            });
        }
        self.lines
    }
}

/// How often the time goes back, and how often on.
fn steps(times: &[Option<Time>]) -> [usize; 2] {
    let pairs = times.iter().flatten().tuple_windows();
    let steps = pairs.map(|(earlier, later)| later.cmp(earlier));
    [Ordering::Less, Ordering::Greater].map(|way| steps.clone().filter(|&it| it == way).count())
}

/// That of the export's record, and that of the logger inside it.
fn times_of(layout: &Layout, line: &[u8]) -> (Option<Time>, Option<Time>) {
    let line = String::from_utf8_lossy(line);
    let logged = |text: &str| names::starts_record(text).then(|| clock::time_within(text))?;
    match layout.record(&line) {
        Some(record) => (record.time, logged(&record.message)),
        None => (None, logged(&line)),
    }
}
