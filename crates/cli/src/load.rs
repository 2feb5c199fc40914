//! Feeds paths to the workspace.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use walkdir::{DirEntry, WalkDir};
use whymiss_core::Workspace;
use whymiss_model::CompileLimits;
use whymiss_report::{FileId, Problem, Report, Side};

use crate::{captures, print};

pub const STANDARD_INPUT: &str = "-";
const SIDES: [Side; 2] = [Side::A, Side::B];
/// Anything smaller is read before a progress bar could be seen.
const LONG_READ: u64 = 16 << 20;
const MANY_FILES: usize = 500;

#[derive(Default)]
pub struct Loader {
    pub workspace: Workspace,
    /// What was passed over, though no file is lost by it.
    pub problems: Vec<Problem>,
    /// Where each file can be read again.
    pub sources: Sources,
    /// Whether to hold what comes through a pipe, which can be read only once.
    keeps_pipes: bool,
}

pub type Sources = HashMap<FileId, Source>;

pub enum Source {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Loader {
    pub fn new(keeps_pipes: bool, declared: CompileLimits) -> Self {
        Self {
            keeps_pipes,
            workspace: Workspace::with_limits(declared),
            ..Self::default()
        }
    }

    /// The paths of run A, and perhaps those of run B.
    pub fn with(mut self, sides: &[Vec<PathBuf>]) -> Self {
        for (side, paths) in SIDES.into_iter().zip(sides) {
            paths.iter().for_each(|path| self.load(side, path));
        }
        self
    }

    pub fn into_report(self) -> Report {
        let mut report = self.workspace.into_report();
        report.problems.splice(0..0, self.problems);
        report
    }

    fn load(&mut self, side: Side, path: &Path) {
        if path == STANDARD_INPUT {
            self.load_pipe(side, "standard input", io::stdin().lock());
        } else if path.is_dir() {
            self.load_folder(side, path);
        } else {
            self.load_file(side, path);
        }
    }

    fn load_folder(&mut self, side: Side, folder: &Path) {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let entries = Vec::from_iter(walk.into_iter().filter_entry(|it| !is_clutter(it)));
        let (name, count) = (name_of(folder), entries.len() as u64);
        let bar = match entries.len() {
            ..MANY_FILES => ProgressBar::hidden(),
            _ => progress(&name, Some(count), "{wide_bar} {pos}/{len} files"),
        };
        let (mut ids, mut is_empty) = (Vec::new(), true);
        for entry in bar.wrap_iter(entries.into_iter()) {
            match entry {
                Ok(it) if it.file_type().is_file() => ids.push(self.load_file(side, it.path())),
                Ok(_) => {}
                Err(error) => match (error.path(), error.io_error()) {
                    (_, None) => self.problems.push(Problem::new(&name, error)),
                    (path, Some(cause)) => {
                        is_empty = false;
                        self.unreadable(side, &name_of(path.unwrap_or(folder)), cause);
                    }
                },
            }
        }
        if let [first, .., last] = ids[..] {
            self.workspace.mark_as_unordered(first..=last);
        }
        if crate::run::is_running(folder) {
            // As the names of its files begin.
            let start = name_of(&folder.join(""));
            self.workspace
                .mark_as_running(side, start.trim_end_matches('/'));
        } else if is_empty && ids.is_empty() {
            self.problems
                .push(Problem::new(name, "the folder has no files"));
        }
    }

    fn load_file(&mut self, side: Side, path: &Path) -> FileId {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let name = name_of(path);
        let (metadata, file) = match opened {
            // As from `<(kubectl logs job)`.
            Ok((metadata, pipe)) if !metadata.is_file() => {
                return self.load_pipe(side, &name, pipe);
            }
            Ok(opened) => opened,
            Err(error) => return self.unreadable(side, &name, &error),
        };
        let size = Some(metadata.len());
        // Through a wrapper, every buffer is zeroed before it is filled.
        let id = if metadata.len() >= LONG_READ && io::stderr().is_terminal() {
            let watched = progress(&name, size, "{wide_bar} {bytes}/{total_bytes}").wrap_read(file);
            self.workspace.add_reader(side, &name, size, watched)
        } else {
            self.workspace.add_reader(side, &name, size, file)
        };
        self.sources.insert(id, Source::File(path.to_owned()));
        if captures::is_being_written(path) {
            self.workspace.mark_as_running(side, &name);
        }
        id
    }

    fn load_pipe(&mut self, side: Side, name: &str, pipe: impl Read) -> FileId {
        let mut pipe = progress(name, None, "{bytes}").wrap_read(pipe);
        if !self.keeps_pipes {
            return self.workspace.add_reader(side, name, None, pipe);
        }
        let mut bytes = Vec::new();
        if let Err(error) = pipe.read_to_end(&mut bytes) {
            return self.unreadable(side, name, &error);
        }
        let size = Some(bytes.len() as u64);
        let id = self.workspace.add_reader(side, name, size, &bytes[..]);
        self.sources.insert(id, Source::Bytes(bytes));
        id
    }

    fn unreadable(&mut self, side: Side, name: &str, error: &io::Error) -> FileId {
        let why = error.to_string();
        self.workspace.add_unreadable(side, name, &why)
    }
}

/// Fails unless each of the first so many sides has a file that can be used.
pub fn require_sides(report: &Report, count: usize) -> Result<()> {
    let is_usable = SIDES[..count].iter().all(|&it| report.can_use(it));
    ensure!(is_usable, print::failure("nothing to work with", report));
    Ok(())
}

fn name_of(path: &Path) -> String {
    let name = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    name.trim_start_matches("./").to_owned()
}

fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && (whymiss_core::is_clutter(&name)
            || [".git", ".whymiss", crate::run::SETUP].contains(&&*name))
}

/// Drawn on standard error, if that is a terminal.
fn progress(name: &str, length: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {template}"));
    ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(print::inert(name))
        .with_finish(ProgressFinish::AndClear)
}
