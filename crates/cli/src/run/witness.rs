//! A second, idle process beside the job.
//!
//! A signal does not say whom else it was sent to. But one for the whole process group, or for every
//! process of a batch job, reaches the witness too, and so has reached the job and is not passed on.
//! The witness also outlives a whymiss that is killed, and then kills the job.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigSet, Signal, Signal::*, kill};
use nix::unistd::{Pid, getpgid, getpgrp};

const VARIABLE: &str = "WHYMISS_WITNESS";
const NAME: &str = "signal-witness";
/// For a sender that signals processes one by one.
const SENDING_TIME: Duration = Duration::from_millis(50);
const MEMORY: Duration = Duration::from_secs(1);

/// All but faults, and those that stop a process: the shell must see whymiss stop with its job.
pub fn passed_on() -> SigSet {
    let own = [
        SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGCHLD, SIGPIPE, SIGSEGV, SIGBUS, SIGILL,
        SIGFPE, SIGTRAP, SIGSYS,
    ];
    Signal::iterator().filter(|it| !own.contains(it)).collect()
}

pub struct Witness(Mutex<State>);

#[derive(Default)]
struct State {
    /// `None` if it could not start. Every signal is then passed on.
    process: Option<Child>,
    job: Option<Pid>,
    /// Those that came while there was no job, and that the next one gets as it starts.
    early: Vec<Signal>,
}

impl Witness {
    /// The signals must be blocked already, so that the witness inherits that.
    pub fn start(job: &Command) -> Self {
        // With the job's words and without our name, `pkill` finds it exactly if it finds the job.
        let process = std::env::current_exe().and_then(|whymiss| {
            Command::new(whymiss)
                .arg0(NAME)
                .arg(job.get_program())
                .args(job.get_args())
                .env(VARIABLE, "1")
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
        });
        Self(Mutex::new(State {
            process: process.ok(),
            ..State::default()
        }))
    }

    pub fn watch(&self, job: Option<u32>) {
        let Ok(mut state) = self.0.lock() else { return };
        state.job = job.map(|it| Pid::from_raw(it as i32));
        state.tell("job", job.unwrap_or(0) as i32);
        if let Some(job) = state.job {
            state.early.drain(..).for_each(|it| _ = kill(job, it));
        }
    }

    pub fn pass_on(&self, signal: Signal) {
        let Ok(mut state) = self.0.lock() else { return };
        let Some(job) = state.job else {
            return state.early.push(signal);
        };
        if state.tell("signal", signal as i32).is_none() {
            kill(job, signal).ok();
        }
    }

    pub fn dismiss(&self) {
        if let Some(mut process) = self.0.lock().ok().and_then(|mut it| it.process.take()) {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }
}

impl State {
    fn tell(&mut self, what: &str, number: i32) -> Option<()> {
        let pipe = self.process.as_mut()?.stdin.as_mut()?;
        pipe.write_all(format!("{what} {number}\n").as_bytes()).ok()
    }
}

/// Never returns in a process that was started as the witness.
pub fn serve_as_witness_if_asked() {
    if std::env::var_os(VARIABLE).is_none() {
        return;
    }
    std::fs::write("/proc/self/comm", NAME).ok();
    let (sender, witnessed) = mpsc::channel();
    std::thread::spawn(move || {
        while let Ok(signal) = passed_on().wait() {
            sender.send((signal, Instant::now())).ok();
        }
    });
    let (mut job, mut seen) = (None, Vec::new());
    for line in io::stdin().lines().map_while(Result::ok) {
        let (what, number) = line.split_once(' ').unwrap_or_default();
        let number = number.parse().unwrap_or(0);
        if what == "job" {
            job = (number > 0).then(|| Pid::from_raw(number));
        } else if let Ok(signal) = Signal::try_from(number) {
            std::thread::sleep(SENDING_TIME);
            seen.extend(witnessed.try_iter());
            seen.retain(|(_, time)| time.elapsed() < MEMORY);
            let twin = seen
                .iter()
                .position(|it| it.0 == signal)
                .map(|at| seen.remove(at));
            let has_it = |&job: &Pid| twin.is_some() && getpgid(Some(job)) == Ok(getpgrp());
            job.filter(|it| !has_it(it)).map(|job| kill(job, signal));
        }
    }
    job.map(|job| kill(job, SIGKILL));
    std::process::exit(0);
}
