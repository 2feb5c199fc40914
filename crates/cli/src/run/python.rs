//! The command that the user's words stand for, and the Python that a script gets.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;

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
    let own_file = env::current_exe().unwrap_or_default();
    let on_path = || NAMES.into_iter().flat_map(which::which_all).flatten();
    let homes = ["VIRTUAL_ENV", "CONDA_PREFIX"].map(env::var_os);
    let is_activated = |it: &PathBuf| homes.iter().flatten().any(|home| it.starts_with(home));
    let has_folder = invoked.parent().is_some_and(|it| it != "");
    let beside_us = NAMES.map(|name| invoked.with_file_name(name));
    let candidates = [
        on_path().next().filter(is_activated),
        beside_us.into_iter().find(|it| has_folder && it.is_file()),
        on_path().next(),
        on_path().find(|it| it.parent() != own_file.parent()),
    ];
    let all = candidates.into_iter().flatten().unique().collect_vec();
    let fitting = all.iter().find(|it| all.len() > 1 && has_framework(it));
    fitting.or(all.first()).cloned().unwrap_or(NAMES[0].into())
}

fn has_framework(python: &Path) -> bool {
    let probe = Command::new(python)
        .args(["-c", HAS_PACKAGE])
        .args(whymiss_core::packages())
        .stdin(Stdio::null())
        .output();
    probe.is_ok_and(|it| it.status.success())
}
