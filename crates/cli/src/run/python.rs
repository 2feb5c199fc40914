//! The command that the user's words stand for, and the Python that a script gets.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Set by `python -m whymiss`.
const CHOSEN_PYTHON: &str = "WHYMISS_PYTHON";
const NAMES: [&str; 2] = ["python", "python3"];
const HAS_PACKAGE: &str =
    "import sys, importlib.util as u; sys.exit(not any(map(u.find_spec, sys.argv[1:])))";

/// The program, and then its arguments.
pub fn resolve(words: &[OsString]) -> Vec<OsString> {
    let first = Path::new(&words[0]);
    let is_python_file = first.extension().is_some_and(|it| it == "py");
    let is_script = words[0].as_encoded_bytes().starts_with(b"-")
        || is_python_file
        || (first.exists() && which::which(first).is_err());
    let python = is_script.then(|| python().into_os_string());
    python.into_iter().chain(words.iter().cloned()).collect()
}

pub fn command(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env_remove(CHOSEN_PYTHON);
    command
}

/// The likeliest of those that have a framework. That of a tool installer has only whymiss.
fn python() -> PathBuf {
    if let Some(chosen) = env::var_os(CHOSEN_PYTHON) {
        return chosen.into();
    }
    let invoked = PathBuf::from(env::args_os().next().unwrap_or_default());
    let own_folder = env::current_exe()
        .ok()
        .and_then(|it| Some(it.parent()?.to_owned()));
    let on_path = || NAMES.into_iter().flat_map(which::which_all).flatten();
    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(env::var_os);
    let is_activated = |it: &PathBuf| {
        environments
            .iter()
            .flatten()
            .any(|home| it.starts_with(home))
    };
    let beside_us = invoked.parent().filter(|it| *it != "").and_then(|folder| {
        NAMES
            .into_iter()
            .map(|name| folder.join(name))
            .find(|it| it.is_file())
    });
    let candidates = [
        on_path().next().filter(is_activated),
        beside_us,
        on_path().next(),
        on_path().find(|it| it.parent() != own_folder.as_deref()),
    ];
    let candidates: Vec<PathBuf> =
        whymiss_model::distinct(candidates.into_iter().flatten()).collect();
    let fitting = candidates
        .iter()
        .find(|it| candidates.len() > 1 && has_framework(it));
    fitting
        .or(candidates.first())
        .cloned()
        .unwrap_or(NAMES[0].into())
}

fn has_framework(python: &Path) -> bool {
    let probe = Command::new(python)
        .args(["-c", HAS_PACKAGE])
        .args(whymiss_core::packages())
        .stdin(Stdio::null())
        .output();
    probe.is_ok_and(|it| it.status.success())
}
