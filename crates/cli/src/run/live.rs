//! `--live`: prints each recompile while the job runs, from the captures that it is writing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use whymiss_model::{CompileLimits, grouped, words};
use whymiss_report::{Change, Compile, CompileResult};

use super::say;
use crate::captures;
use crate::load::Loader;
use crate::print::short::current_folder;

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
                sizes: Vec::new(),
                told: HashMap::new(),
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
        let files = Vec::from_iter(captures::family_of(&self.output).into_iter().map(|it| it.0));
        let sizes = Vec::from_iter(files.iter().flat_map(|it| it.metadata()).map(|it| it.len()));
        if sizes == self.sizes {
            return;
        }
        let workspace = Loader::new(false, self.limits.clone())
            .with(&files, &[])
            .workspace;
        // A file that was read in the middle of a write is read again.
        if workspace.overview().problems.is_empty() {
            self.sizes = sizes;
        }
        let all = workspace.compiles();
        let recompiles = all
            .iter()
            .filter(|it| it.repeats.is_some() && it.result != CompileResult::Unfinished);
        let mut lines = Vec::new();
        for alike in grouped(recompiles, |it| &it.function) {
            // Ranks mostly do the same, so the one that is furthest stands for all.
            let own = grouped(alike, |it| it.rank)
                .into_iter()
                .rev()
                .max_by_key(Vec::len)
                .unwrap_or_default();
            let told = self.told.entry(own[0].function.clone()).or_default();
            let is_due = |&count: &usize| {
                count <= TOLD_EACH
                    || count > 4 && count.is_power_of_two()
                    || own[count - 1].result == CompileResult::GaveUp
            };
            lines.extend(
                (*told + 1..=own.len())
                    .filter(is_due)
                    .map(|count| (own[count - 1].start, line(&own[..count], self.started))),
            );
            *told = own.len().max(*told);
        }
        lines.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        lines
            .iter()
            .for_each(|it| say(&it.1.replace(&current_folder(), "")));
    }
}

/// About the last of these recompiles of one function.
fn line(recompiles: &[&Compile], started: f64) -> String {
    let last = recompiles[recompiles.len() - 1];
    let seconds = |all: &[&Compile]| words::duration(all.iter().map(|it| it.phases.total()).sum());
    let (what, cost) = match recompiles.len() {
        _ if last.result == CompileResult::GaveUp => (
            "met the limit on recompiles".into(),
            format!("{} in all", seconds(recompiles)),
        ),
        ..=TOLD_EACH => ("recompiled".into(), seconds(&[last])),
        count => (
            format!("has recompiled {}", words::times(count)),
            format!("{} in all", seconds(recompiles)),
        ),
    };
    let changes = words::list(
        whymiss_model::distinct(last.changes.iter().map(change)),
        MAX_CHANGES,
    );
    let changes = if changes.is_empty() {
        changes
    } else {
        format!(": {changes}")
    };
    let rank = last
        .rank
        .filter(|&it| it > 0)
        .map(|it| format!(" on rank {it}"))
        .unwrap_or_default();
    let place = last
        .called_at
        .as_ref()
        .map(|it| format!(", at {it}"))
        .unwrap_or_default();
    let time = words::duration(last.start.map_or(0.0, |it| it - started).max(0.0));
    format!(
        "[{time}] {} {what}{rank}{changes}{place} ({cost})",
        last.function
    )
}

fn change(it: &Change) -> String {
    let [a, b] = [&it.a, &it.b].map(|it| it.as_deref().unwrap_or("absent"));
    match a == b {
        true => format!("{} changed", it.path),
        false => format!(
            "{} {}",
            it.path,
            words::around_difference([a, b], 40).join(" → ")
        ),
    }
}
