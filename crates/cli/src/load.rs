//! Feeds paths to the workspace.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::collections::HashMap;
use std::io::Read;
use walkdir::{DirEntry, WalkDir};
use whymiss_core::Workspace;
use whymiss_model::CompileLimits;
use whymiss_report::{FileId, Problem, Side};

use crate::captures;

const STANDARD_INPUT: &str = "-";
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

    pub fn with(mut self, a: &[PathBuf], b: &[PathBuf]) -> Self {
        for (side, paths) in [(Side::A, a), (Side::B, b)] {
            paths.iter().for_each(|path| self.load(side, path));
        }
        self
    }

    fn load(&mut self, side: Side, path: &Path) {
        if path == Path::new(STANDARD_INPUT) {
            self.load_pipe(side, "standard input", io::stdin().lock());
        } else if path.is_dir() {
            self.load_folder(side, path);
        } else {
            self.load_file(side, path);
        }
    }

    fn load_folder(&mut self, side: Side, folder: &Path) {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let (mut is_empty, mut ids) = (true, Vec::new());
        let entries: Vec<_> = walk
            .into_iter()
            .filter_entry(|entry| !is_clutter(entry))
            .collect();
        let bar = match entries.len() {
            ..MANY_FILES => ProgressBar::hidden(),
            count => progress(
                &name_of(folder),
                Some(count as u64),
                "{wide_bar} {pos}/{len} files",
            ),
        };
        for entry in bar.wrap_iter(entries.into_iter()) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    is_empty = false;
                    ids.push(self.load_file(side, entry.path()));
                }
                Ok(_) => {}
                Err(error) => match (error.path(), error.io_error()) {
                    (_, None) => self.problem(folder, error),
                    (path, Some(cause)) => {
                        is_empty = false;
                        self.unreadable(side, path.unwrap_or(folder), cause);
                    }
                },
            }
        }
        if let [first, .., last] = ids[..] {
            self.workspace.mark_as_unordered(first..=last);
        }
        if crate::run::is_running(folder) {
            self.mark_as_running(side, folder);
        } else if is_empty {
            self.problem(folder, "the folder has no files");
        }
    }

    fn load_file(&mut self, side: Side, path: &Path) -> FileId {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = match opened {
            Ok(opened) => opened,
            Err(error) => return self.unreadable(side, path, &error),
        };
        let name = name_of(path);
        // As from `<(kubectl logs job)`.
        if !metadata.is_file() {
            return self.load_pipe(side, &name, file);
        }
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
            self.add_running_mark(side, path);
        }
        id
    }

    /// Until its first compile, a launch has no capture.
    fn mark_as_running(&mut self, side: Side, launch: &Path) {
        let output = launch.join("run.zip");
        let first = captures::family_of(&output)
            .into_iter()
            .next()
            .map(|it| it.0);
        if first.is_none() {
            let manifest = br#"{"format": 2, "tool": "whymiss_capture"}"#;
            self.workspace.add(
                side,
                &name_of(&output.join("manifest.json")),
                manifest.into(),
            );
        }
        self.add_running_mark(side, &first.unwrap_or(output));
    }

    fn add_running_mark(&mut self, side: Side, capture: &Path) {
        let mark = br#"{"job_ended": "unknown", "is_running": true}"#;
        self.workspace
            .add(side, &name_of(&capture.join("running.json")), mark.into());
    }

    fn load_pipe(&mut self, side: Side, name: &str, pipe: impl Read) -> FileId {
        let mut pipe = progress(name, None, "{bytes}").wrap_read(pipe);
        if !self.keeps_pipes {
            return self.workspace.add_reader(side, name, None, pipe);
        }
        let mut bytes = Vec::new();
        if let Err(error) = pipe.read_to_end(&mut bytes) {
            return self
                .workspace
                .add_unreadable(side, name, &error.to_string());
        }
        let id = self
            .workspace
            .add_reader(side, name, Some(bytes.len() as u64), &bytes[..]);
        self.sources.insert(id, Source::Bytes(bytes));
        id
    }

    fn unreadable(&mut self, side: Side, path: &Path, error: &io::Error) -> FileId {
        self.workspace
            .add_unreadable(side, &name_of(path), &error.to_string())
    }

    fn problem(&mut self, path: &Path, message: impl ToString) {
        self.problems.push(Problem {
            file: name_of(path),
            message: message.to_string(),
        });
    }
}

pub fn text(path: &Path) -> io::Result<String> {
    if path == Path::new(STANDARD_INPUT) {
        io::read_to_string(io::stdin())
    } else {
        std::fs::read_to_string(path)
    }
}

fn name_of(path: &Path) -> String {
    let name = path
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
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
        .with_message(crate::print::inert(name))
        .with_finish(ProgressFinish::AndClear)
}
