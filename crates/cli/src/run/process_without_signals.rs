//! Runs the job on a system that has no signals to pass on.

use std::io;
use std::process::{Command, ExitStatus};

pub struct Supervisor;

impl Supervisor {
    pub fn start(_: &Command) -> io::Result<Self> {
        Ok(Self)
    }

    pub fn run(&self, command: &mut Command) -> io::Result<ExitStatus> {
        command.status()
    }

    pub fn was_asked_to_stop(&self) -> bool {
        false
    }

    pub fn end_as(self, status: ExitStatus) -> u8 {
        status.code().unwrap_or(1) as u8
    }
}
