//! The launches of one `whymiss run`: where each is recorded, and which it is compared with.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{fs, io};

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use whymiss_model::CompileLimits;
use whymiss_report::{End, Scope, Severity};

use super::SETUP;
use super::history::{self, History, Launch};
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
    rank: Option<Rank>,
    history: History,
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
    pub fn start(job: &'a Job, rank: Option<Rank>) -> io::Result<Self> {
        Self::start_in(history::FOLDER.as_ref(), job, rank.clone()).or_else(|first| {
            let start = || {
                let scratch = tempfile::Builder::new().prefix("whymiss-").tempdir()?;
                let recorder = Self::start_in(scratch.path(), job, rank)?;
                Ok(Self { scratch: Some(scratch), ..recorder })
            };
            start().map_err(|second: io::Error| {
                io::Error::other(format!(
                    "the job ran, but could not be recorded in {} ({first}) or in the temporary folder ({second}).",
                    history::FOLDER
                ))
            })
        })
    }

    fn start_in(root: &Path, job: &'a Job, rank: Option<Rank>) -> io::Result<Self> {
        // A launch without IR is never compared with one that has it, which could then be passed on.
        let command = hex::encode(Sha256::digest(format!(
            "{:?}",
            (&job.words, job.no_ir, job.twice)
        )));
        let history = History::open(root, &label(job), &command, rank.as_ref())?;
        let earlier = history.latest();
        let launch = history.begin()?;
        let setup = std::path::absolute(launch.folder.join(SETUP))?;
        Ok(Self {
            startup: Startup::prepare(&launch.folder)?,
            caches: job
                .twice
                .then(|| TempDir::with_prefix_in("caches-", setup))
                .transpose()?,
            earlier,
            scratch: None,
            job,
            rank,
            history,
            launch,
        })
    }

    pub fn launch_again(mut self) -> io::Result<Self> {
        let launch = self.history.begin()?;
        self.startup = Startup::prepare(&launch.folder)?;
        self.earlier
            .push(std::mem::replace(&mut self.launch, launch));
        Ok(self)
    }

    pub fn apply(&self, command: &mut Command) {
        let caches = self.caches.as_ref().map(TempDir::path);
        self.startup
            .apply(command, self.job, self.job.output.as_deref(), caches);
    }

    pub fn tell_live(&self, limits: &CompileLimits) -> io::Result<Live> {
        Live::start(
            self.own_output(&self.launch),
            self.startup.started,
            limits.clone(),
        )
    }

    fn own_output(&self, launch: &Launch) -> PathBuf {
        captures::marked(
            &launch.folder.join("run.zip"),
            &Rank::mark(self.rank.as_ref()),
        )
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
        for output in [&self.launch.folder.join("run.zip")]
            .into_iter()
            .chain(&self.job.output)
        {
            captures::finish(
                &captures::marked(output, &Rank::mark(self.rank.as_ref())),
                &manifest,
                end,
            )
            .ok();
        }
        fs::write(self.history.end_mark(&self.launch.folder), "").ok();
    }

    pub fn answer(mut self, page: Option<Page>, limits: CompileLimits) -> io::Result<String> {
        self.caches = None;
        self.history.prune();
        if !self.startup.has_python_started() {
            return Err(io::Error::other(NOT_RECORDED));
        }
        let files = Vec::from_iter(
            self.earlier
                .iter()
                .chain([&self.launch])
                .flat_map(|it| self.files_of(it)),
        );
        let Loader {
            workspace, sources, ..
        } = Loader::new(false, limits).with(&files, &[]);
        let timelines = page
            .as_ref()
            .map(|_| workspace.timelines())
            .unwrap_or_default();
        let report = workspace.into_report();
        let mut findings = short::leading(&report);
        // An edit between two launches is no surprise to whoever made it.
        findings.retain(|it| it.severity == Severity::Cause || it.scope != Scope::Comparison);
        let lead = short::progress(&report)
            .chain([&report.headline.of_last_run])
            .map(|it| format!("whymiss: {it}"));
        let mut text = short::text(&Vec::from_iter(lead), &findings);
        if let Some(first) = findings
            .first()
            .filter(|it| it.severity == Severity::Cause && self.scratch.is_none())
        {
            let later = self.launch.folder.display();
            text += &match self
                .earlier
                .last()
                .filter(|_| first.scope == Scope::Comparison)
            {
                Some(earlier) => format!(
                    "\nDetails: whymiss diff {} {later}\n",
                    earlier.folder.display()
                ),
                None => format!("\nDetails: whymiss inspect {later}\n"),
            };
        }
        if let Some(page) = page.filter(|_| self.rank.as_ref().is_none_or(|it| it.number == 0)) {
            let said = page.write(&report, &timelines, &sources, &[]);
            text += &format!(
                "{}\n",
                inert_lines(&said.unwrap_or_else(|it| format!("whymiss: {it}")))
            );
        }
        Ok(text)
    }

    /// The other ranks may still be running, so a rank reads only its own.
    fn files_of(&self, launch: &Launch) -> Vec<PathBuf> {
        match self.rank {
            Some(_) => captures::family_of(&self.own_output(launch))
                .into_iter()
                .map(|it| it.0)
                .collect(),
            None => vec![launch.folder.clone()],
        }
    }
}

/// The script's name, or else the command's.
fn label(job: &Job) -> String {
    let words = || job.words.iter().map(Path::new);
    let script = words().find(|it| it.extension().is_some_and(|it| it == "py"));
    let named = script.or_else(|| words().find(|it| *it != "-m"));
    let name = named
        .and_then(Path::file_stem)
        .unwrap_or_default()
        .to_string_lossy();
    let name: String = name
        .chars()
        .filter(|c| c.is_alphanumeric() || *c == '_')
        .take(40)
        .collect();
    if name.is_empty() { "job".into() } else { name }
}
