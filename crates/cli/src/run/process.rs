//! Runs the job so that its signals and its exit status stay its own.
//!
//! The job stays in whymiss's process group, so the terminal and job control treat it as usual.
//! Signals are blocked here and never handled, so the job inherits those that are ignored.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigSet, SigmaskHow, Signal::*};

use super::witness::{self, Witness};

/// Once this is made, signals go to the job and no longer end whymiss.
pub struct Supervisor {
    witness: Arc<Witness>,
    was_asked_to_stop: Arc<AtomicBool>,
    original_mask: SigSet,
}

impl Supervisor {
    pub fn start(job: &Command) -> io::Result<Self> {
        // Were this ignored, the job's exit status would be lost.
        signal_hook::flag::register(SIGCHLD as i32, Arc::default())?;
        let original_mask = witness::passed_on().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let supervisor = Self {
            witness: Arc::new(Witness::start(job)),
            was_asked_to_stop: Arc::default(),
            original_mask,
        };
        let witness = supervisor.witness.clone();
        let stop = supervisor.was_asked_to_stop.clone();
        std::thread::Builder::new().spawn(move || {
            while let Ok(signal) = witness::passed_on().wait() {
                stop.fetch_or([SIGINT, SIGTERM, SIGQUIT].contains(&signal), SeqCst);
                witness.pass_on(signal);
            }
        })?;
        Ok(supervisor)
    }

    pub fn run(&self, command: &mut Command) -> io::Result<ExitStatus> {
        // A child inherits the mask of the thread that starts it.
        let blocked = self
            .original_mask
            .thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
        let job = command.spawn();
        blocked.thread_set_mask()?;
        let mut job = job?;
        self.witness.watch(Some(job.id()));
        let status = job.wait();
        self.witness.watch(None);
        status
    }

    pub fn was_asked_to_stop(&self) -> bool {
        self.was_asked_to_stop.load(SeqCst)
    }

    /// Dies of the signal that the job died of, or else returns its exit code.
    pub fn end_as(self, status: ExitStatus) -> u8 {
        self.witness.dismiss();
        let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) else {
            return status.code().unwrap_or(1) as u8;
        };
        // A core file of ours would replace the job's.
        setrlimit(Resource::RLIMIT_CORE, 0, 0).ok();
        signal_hook::low_level::emulate_default_handler(signal).ok();
        128 + signal as u8
    }
}
