//! The launches of one `whymiss run`: where each is recorded, and which it is compared with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Result, anyhow, ensure};
use itertools::{Itertools, chain};
use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use whymiss_model::CompileLimits;
use whymiss_report::{End, Scope, Severity};

use super::SETUP;
use super::history::{FOLDER, History, Launch};
use super::live::Live;
use super::rank::Rank;
use super::startup::Startup;
use crate::arguments::Job;
use crate::captures;
use crate::html::Page;
use crate::load::Loader;
use crate::print::{inert_lines, short};

const NOT_RECORDED: &str = "no Python process was recorded. That needs Python 3.9 or later, without -E, -I or -S, \
    and with the PYTHONPATH that whymiss sets: a script may add to that, but not replace it.";

pub struct Recorder<'a> {
    job: &'a Job,
    rank: &'a Rank,
    history: History<'a>,
    /// Oldest first.
    earlier: Vec<Launch>,
    launch: Launch,
    startup: Startup,
    /// For `--twice`.
    caches: Option<TempDir>,
    /// Holds the history where the current folder cannot.
    scratch: Option<TempDir>,
}

impl<'a> Recorder<'a> {
    pub fn start(job: &'a Job, rank: &'a Rank) -> Result<Self> {
        Self::start_in(FOLDER.as_ref(), job, rank).or_else(|first| {
            Self::start_in_scratch(job, rank).map_err(|second| {
                anyhow!(
                    "the job ran, but could not be recorded in {FOLDER} ({first}) or in the \
                     temporary folder ({second})."
                )
            })
        })
    }

    fn start_in_scratch(job: &'a Job, rank: &'a Rank) -> Result<Self> {
        let scratch = TempDir::with_prefix("whymiss-")?;
        let mut recorder = Self::start_in(scratch.path(), job, rank)?;
        recorder.scratch = Some(scratch);
        Ok(recorder)
    }

    fn start_in(root: &Path, job: &'a Job, rank: &'a Rank) -> Result<Self> {
        // A launch without IR is never compared with one that has it, which could then be passed on.
        let command = format!("{:?}", (&job.words, job.no_ir, job.twice));
        let history = History::open(root, label(job), hex::encode(Sha256::digest(command)), rank)?;
        let (earlier, launch) = (history.latest(), history.begin()?);
        let setup = std::path::absolute(launch.folder.join(SETUP))?;
        let caches = job.twice.then(|| TempDir::with_prefix_in("caches-", setup));
        Ok(Self {
            startup: Startup::prepare(&launch.folder)?,
            caches: caches.transpose()?,
            earlier,
            scratch: None,
            job,
            rank,
            history,
            launch,
        })
    }

    pub fn launch_again(mut self) -> Result<Self> {
        let launch = self.history.begin()?;
        self.startup = Startup::prepare(&launch.folder)?;
        self.earlier
            .push(std::mem::replace(&mut self.launch, launch));
        Ok(self)
    }

    pub fn apply(&self, command: &mut Command) {
        let caches = self.caches.as_ref().map(TempDir::path);
        self.startup.apply(command, self.job, caches);
    }

    /// `None` unless it is asked for.
    pub fn tell_live(&self, limits: &CompileLimits) -> Option<Live> {
        let output = self.job.live.then(|| self.own_output(&self.launch))?;
        Live::start(output, self.startup.started, limits.clone()).ok()
    }

    fn own_output(&self, launch: &Launch) -> PathBuf {
        self.rank.marked(&launch.folder.join("run.zip"))
    }

    pub fn finish_launch(&self, status: ExitStatus) {
        let end = match status.code() {
            Some(0) => End::Finished,
            // A shell exits so for a command that a signal ended.
            None | Some(130 | 137 | 143) => End::Killed,
            Some(_) => End::Failed,
        };
        let manifest = json!({
            "format": 2,
            "tool": "whymiss_capture",
            "run": self.startup.run,
            "ir": !self.job.no_ir,
            "started": self.startup.started,
            "launch": self.startup.id,
        });
        let asked = self.job.output.iter().map(|it| self.rank.marked(it));
        for output in chain([self.own_output(&self.launch)], asked) {
            captures::finish(&output, &manifest, end).ok();
        }
        fs::write(self.history.end_mark(&self.launch.folder), "").ok();
    }

    pub fn answer(mut self, page: Option<Page>, limits: CompileLimits) -> Result<String> {
        self.caches = None;
        self.history.prune();
        ensure!(self.startup.has_python_started(), NOT_RECORDED);
        let files = chain(&self.earlier, [&self.launch]).map(|it| self.files_of(it));
        let mut loader = Loader::new(false, limits).with(&[files.concat()]);
        let mut page = page.filter(|_| self.rank.number <= Some(0));
        page.iter_mut().for_each(|it| it.take_from(&mut loader));
        let report = loader.workspace.into_report();
        let mut findings = short::leading(&report);
        // An edit between two launches is no surprise to whoever made it.
        findings.retain(|it| it.severity == Severity::Cause || it.scope != Scope::Comparison);
        let lead = short::progress(&report).chain([&report.headline.of_last_run]);
        let mut text = short::text(lead.map(|it| format!("whymiss: {it}")), &findings);
        let cause = findings.first().filter(|it| it.severity == Severity::Cause);
        if let Some(cause) = cause.filter(|_| self.scratch.is_none()) {
            let command = match self.earlier.last() {
                Some(it) if cause.scope == Scope::Comparison => {
                    format!("diff {}", it.folder.display())
                }
                _ => "inspect".into(),
            };
            let later = self.launch.folder.display();
            text += &format!("\nDetails: whymiss {command} {later}\n");
        }
        if let Some(said) = page.map(|it| it.write(&report, &[])) {
            text += &(inert_lines(&said.unwrap_or_else(|it| format!("whymiss: {it:#}"))) + "\n");
        }
        Ok(text)
    }

    /// The other ranks may still be running, so a rank reads only its own.
    fn files_of(&self, launch: &Launch) -> Vec<PathBuf> {
        match self.rank.number {
            Some(_) => captures::family_of(&self.own_output(launch), |_| true),
            None => vec![launch.folder.clone()],
        }
    }
}

/// The script's name, or else the command's.
fn label(job: &Job) -> String {
    let words = || job.words.iter().map(Path::new);
    let script = words().find(|it| it.extension().is_some_and(|it| it == "py"));
    let named = script.or_else(|| words().find(|it| *it != "-m"));
    let name = named.and_then(Path::file_stem).unwrap_or_default();
    let mut name = name.display().to_string();
    name.retain(|c| c.is_alphanumeric() || c == '_');
    format!("{:.40}", if name.is_empty() { "job" } else { &name })
}
