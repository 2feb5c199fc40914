//! `--live`: prints each recompile while the job runs, from the captures that it is writing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use itertools::Itertools;
use whymiss_model::words::{self, led_by};
use whymiss_model::{CompileLimits, grouped};
use whymiss_report::{Change, Compile, CompileResult};

use crate::load::Loader;
use crate::print::short::current_folder;
use crate::{captures, say};

const PAUSE: Duration = Duration::from_millis(200);
/// Reading takes no more than one part in this many of a core's time.
const RESTRAINT: u32 = 20;
/// After these, a function gets a line only each time that its count has doubled.
const TOLD_EACH: usize = 3;
const MAX_CHANGES: usize = 2;

pub struct Live {
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Live {
    /// `output` stands for the launch's captures, and `started` is in seconds since 1970.
    pub fn start(output: PathBuf, started: f64, limits: CompileLimits) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut teller = Teller {
                output,
                started,
                limits,
                ..Teller::default()
            };
            let (mut pause, mut is_last) = (PAUSE, false);
            while !is_last {
                is_last = stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout);
                let start = Instant::now();
                teller.look();
                pause = PAUSE.max(start.elapsed() * RESTRAINT);
            }
        })?;
        Ok(Self { stop, thread })
    }

    /// Tells what is left first.
    pub fn finish(self) {
        drop(self.stop);
        self.thread.join().ok();
    }
}

#[derive(Default)]
struct Teller {
    output: PathBuf,
    started: f64,
    limits: CompileLimits,
    /// Of each file at the last look.
    sizes: Vec<u64>,
    /// How many recompiles of each function have been seen.
    told: HashMap<Rc<str>, usize>,
}

impl Teller {
    fn look(&mut self) {
        let files = captures::family_of(&self.output, |_| true);
        let sizes = Vec::from_iter(files.iter().flat_map(|it| it.metadata()).map(|it| it.len()));
        if sizes == self.sizes {
            return;
        }
        let loader = Loader::new(false, self.limits.clone()).with(&[files]);
        // A file that was read in the middle of a write is read again.
        if !loader.workspace.has_problems() {
            self.sizes = sizes;
        }
        let mut recompiles = loader.workspace.compiles();
        recompiles.retain(|it| it.repeats.is_some() && it.result != CompileResult::Unfinished);
        let mut lines = Vec::new();
        for alike in grouped(&recompiles, |it| &it.function) {
            // Ranks mostly do the same, so the one that is furthest stands for all.
            let ranks = grouped(alike, |it| it.rank).into_iter();
            let own = ranks.rev().max_by_key(Vec::len).unwrap_or_default();
            let told = self.told.entry(own[0].function.clone()).or_default();
            let is_due = |&count: &usize| {
                count <= TOLD_EACH
                    || count > 4 && count.is_power_of_two()
                    || own[count - 1].result == CompileResult::GaveUp
            };
            for count in (*told + 1..=own.len()).filter(is_due) {
                let time = own[count - 1].start.map_or(0.0, |it| it - self.started);
                lines.push((time.max(0.0), line(&own[..count])));
            }
            *told = own.len().max(*told);
        }
        for (time, line) in lines.iter().sorted_by(|a, b| a.0.total_cmp(&b.0)) {
            let (time, line) = (words::duration(*time), line.replace(&current_folder(), ""));
            say(&format!("[{time}] {line}"));
        }
    }
}

/// About the last of these recompiles of one function.
fn line(recompiles: &[&Compile]) -> String {
    let last = recompiles[recompiles.len() - 1];
    let seconds = |all: &[&Compile]| words::duration(all.iter().map(|it| it.phases.total()).sum());
    let in_all = seconds(recompiles) + " in all";
    let (what, cost) = match recompiles.len() {
        _ if last.result == CompileResult::GaveUp => ("met the limit on recompiles".into(), in_all),
        ..=TOLD_EACH => ("recompiled".into(), seconds(&[last])),
        count => (format!("has recompiled {}", words::times(count)), in_all),
    };
    let changes = words::list(last.changes.iter().map(change).unique(), MAX_CHANGES);
    let changes = led_by(": ", (!changes.is_empty()).then_some(changes));
    let rank = led_by(" on rank ", last.rank.filter(|&it| it > 0));
    let place = led_by(", at ", last.called_at.as_ref());
    format!("{} {what}{rank}{changes}{place} ({cost})", last.function)
}

fn change(it: &Change) -> String {
    let values = match it.values() {
        [a, b] if a == b => "changed".into(),
        values => words::around_difference(values, 40).join(" → "),
    };
    format!("{} {values}", it.path)
}
