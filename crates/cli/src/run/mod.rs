//! `whymiss run`: launches a job under capture, and answers from this launch and those before it.

mod history;
mod live;
#[cfg_attr(not(unix), path = "process_without_signals.rs")]
mod process;
mod python;
mod rank;
mod recorder;
mod startup;
#[cfg(unix)]
mod witness;

use std::io::{self, Write};
use std::process::ExitStatus;

use anyhow::Result;

pub use self::history::is_running;
use self::process::Supervisor;
use self::rank::Rank;
use self::recorder::Recorder;
#[cfg(unix)]
pub use self::witness::serve_as_witness_if_asked;
use crate::arguments::Job;
use crate::html::Page;
use crate::{captures, say};

/// The folder within a launch's that holds all but its captures.
pub const SETUP: &str = ".setup";
/// As a shell exits.
const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;

pub fn run(job: &Job) -> Result<u8> {
    let rank = Rank::of_this_process();
    if let Some(output) = &job.output {
        captures::refuse_unless_capture(output)?;
        captures::refuse_unless_capture(&rank.marked(output))?;
    }
    let page = Page::prepare(&job.html, job.no_mask, job.output.as_slice())?;
    let limits = crate::project::declared_limits()?;
    let words = python::resolve(&job.words);
    let supervisor = Supervisor::start(&python::command(&words))?;

    // Whatever goes wrong with the recording or the answer, the job runs and the status is its own.
    let mut recorder = Recorder::start(job, &rank);
    let launch = |recorder: &Result<Recorder>| -> io::Result<ExitStatus> {
        let mut command = python::command(&words);
        recorder.iter().for_each(|it| it.apply(&mut command));
        let live = recorder.iter().find_map(|it| it.tell_live(&limits));
        let status = supervisor.run(&mut command);
        live.into_iter().for_each(live::Live::finish);
        let status = status?;
        recorder.iter().for_each(|it| it.finish_launch(status));
        Ok(status)
    };
    let mut status = launch(&recorder);
    let may_go_on =
        status.as_ref().is_ok_and(ExitStatus::success) && !supervisor.was_asked_to_stop();
    if job.twice && may_go_on && recorder.is_ok() {
        recorder = recorder.and_then(Recorder::launch_again);
        if recorder.is_ok() {
            status = launch(&recorder);
        }
    }
    let status = match status {
        Ok(status) => status,
        Err(error) => {
            say(&format!("cannot start {}: {error}", words[0].display()));
            let is_missing = error.kind() == io::ErrorKind::NotFound;
            return Ok(if is_missing { NOT_FOUND } else { CANNOT_START });
        }
    };
    match recorder.and_then(|it| it.answer(page, limits)) {
        // The other ranks would only repeat what the first says.
        _ if rank.number > Some(0) => {}
        Ok(text) => _ = anstream::stderr().write_all(text.as_bytes()),
        Err(error) => say(&format!("there is no answer: {error:#}")),
    }
    Ok(supervisor.end_as(status))
}
