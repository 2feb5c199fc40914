//! The launches of one `whymiss run`: where each is recorded, and which it is compared with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::history::{self, History, Launch};
use super::rank::Rank;
use super::startup::Startup;
use super::{SETUP, answer};
use crate::arguments::Job;
use crate::captures;
use crate::html::Page;
use crate::load::Loader;
use crate::print::inert_lines;

pub struct Recorder<'a> {
    job: &'a Job,
    rank: Option<Rank>,
    history: History,
    earlier: Option<Launch>,
    known_causes: Vec<answer::KnownCause>,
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
        let command = hex::encode(Sha256::digest(format!("{:?} {}", job.words, job.no_ir)));
        let history = History::open(root, &label(job), &command, rank.as_ref())?;
        let latest = history.latest_with(&causes_name(rank.as_ref()));
        let causes = latest
            .iter()
            .flat_map(|it| fs::read(it.folder.join(SETUP).join(causes_name(rank.as_ref()))));
        let known_causes = causes
            .flat_map(|it| serde_json::from_slice(&it))
            .next()
            .unwrap_or_default();
        let launch = history.begin()?;
        let setup = std::path::absolute(launch.folder.join(SETUP))?;
        Ok(Self {
            startup: Startup::prepare(&launch.folder)?,
            caches: job
                .twice
                .then(|| TempDir::with_prefix_in("caches-", setup))
                .transpose()?,
            earlier: latest.filter(|_| !job.twice),
            scratch: None,
            job,
            rank,
            history,
            known_causes,
            launch,
        })
    }

    pub fn launch_again(mut self) -> io::Result<Self> {
        let launch = self.history.begin()?;
        self.startup = Startup::prepare(&launch.folder)?;
        self.earlier = Some(std::mem::replace(&mut self.launch, launch));
        Ok(self)
    }

    pub fn apply(&self, command: &mut Command) {
        let caches = self.caches.as_ref().map(TempDir::path);
        self.startup
            .apply(command, self.job, self.job.output.as_deref(), caches);
        if let Some(caches) = caches {
            command.envs([
                ("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0"),
                ("JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES", "-1"),
                // XLA would write these into a directory that the job itself names.
                ("JAX_PERSISTENT_CACHE_ENABLE_XLA_CACHES", "none"),
            ]);
            command
                .env("JAX_COMPILATION_CACHE_DIR", caches)
                .env("XLA_PERSISTENT_CACHE_PATH", caches.join("torch"));
        }
    }

    /// Where no process has taken the plain name of an output, an empty capture does.
    pub fn finish_launch(&self) {
        for output in [&self.launch.folder.join("run.zip")]
            .into_iter()
            .chain(&self.job.output)
        {
            let path = captures::marked(output, &Rank::mark(self.rank.as_ref()));
            let manifest = json!({
                "format": 2,
                "tool": "whymiss_capture",
                "run": self.startup.run,
                "ir": !self.job.no_ir,
                "started": self.startup.started,
                "launch": self.startup.id,
            });
            captures::write_idle(&path, &manifest).ok();
        }
    }

    pub fn answer(mut self, page: Option<Page>) -> io::Result<String> {
        self.caches = None;
        self.history.prune();
        let later = self.files_of(&self.launch);
        let alone = Loader::of(&later, &[]).workspace.into_report();
        if alone.lookups.is_empty() {
            return Err(io::Error::other(self.why_empty(&alone.problems)));
        }
        let Loader {
            workspace, sources, ..
        } = match &self.earlier {
            Some(earlier) => Loader::of(&self.files_of(earlier), &later),
            None => Loader::of(&later, &[]),
        };
        let timelines = page
            .as_ref()
            .map(|_| workspace.timelines())
            .unwrap_or_default();
        let report = workspace.into_report();
        let (mut text, causes) = answer::of(&report, &alone, &self.known_causes);
        let path = self
            .launch
            .folder
            .join(SETUP)
            .join(causes_name(self.rank.as_ref()));
        fs::write(path, serde_json::to_vec(&causes)?).ok();
        if !causes.is_empty() && self.scratch.is_none() {
            let later = self.launch.folder.display();
            text += &match &self.earlier {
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
        let own = captures::marked(
            &launch.folder.join("run.zip"),
            &Rank::mark(self.rank.as_ref()),
        );
        match self.rank {
            Some(_) => captures::family_of(&own)
                .into_iter()
                .map(|it| it.0)
                .collect(),
            None => vec![launch.folder.clone()],
        }
    }

    fn why_empty(&self, problems: &[whymiss_report::Problem]) -> String {
        match problems.first() {
            Some(it) => format!("{}: {}", it.file, it.message),
            None if self.startup.has_python_started() => "the job compiled nothing.".into(),
            None => "no Python process was recorded. That needs Python 3.9 or later, without -E, -I or -S, \
                and with the PYTHONPATH that whymiss sets: a script may add to that, but not replace it."
                .into(),
        }
    }
}

fn causes_name(rank: Option<&Rank>) -> String {
    format!("causes{}.json", Rank::mark(rank))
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
