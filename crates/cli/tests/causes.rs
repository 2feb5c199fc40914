//! Each cause has a `.snap` file beside its source: shell commands that make the cause, each after
//! `$ `, and then all the findings as the terminal shows them. Each is a test of its own.
//! `UPDATE_DOCS=1` rewrites the findings.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use walkdir::WalkDir;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PRELUDE: &str = include_str!("causes.sh");

struct CauseFile {
    path: PathBuf,
    id: String,
}

fn cause_files() -> Vec<CauseFile> {
    let read = |path: &Path| {
        let source = fs::read_to_string(path).ok()?;
        let (_, rest) = source.split_once("\ncause! {\n    id: \"")?;
        let id = rest.split('"').next()?.to_owned();
        let path = path.to_owned();
        Some(CauseFile { path, id })
    };
    let entries = WalkDir::new(CRATES).sort_by_file_name().into_iter();
    entries.filter_map(|it| read(it.unwrap().path())).collect()
}

/// The headline and every finding that the commands print. One must have this id.
fn shown(id: &str, commands: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let script = commands.lines().map(|line| &line[2..]).collect::<Vec<_>>();
    let output = Command::new("bash")
        .args(["-c", &format!("{PRELUDE}{}", script.join("\n"))])
        .env("WHYMISS", env!("CARGO_BIN_EXE_whymiss"))
        .env("FIXTURES", format!("{CRATES}/../tests/fixtures"))
        .env("NO_COLOR", "1")
        .current_dir(&folder)
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let failure = || format!("{}{text}", String::from_utf8_lossy(&output.stderr));
    let json = fs::read(folder.path().join(".report")).map_err(|_| failure())?;
    let report: Value = serde_json::from_slice(&json).map_err(|_| failure())?;
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings.find(|it| it["id"] == id).ok_or_else(failure)?;
    let is_finding = |it: &str| {
        ["CAUSE ", "WARNING ", "NOTE "]
            .iter()
            .any(|word| it.starts_with(word))
    };
    let paragraphs = text
        .split("\n\n")
        .enumerate()
        .filter(|(at, it)| *at == 0 || is_finding(it));
    Ok(Vec::from_iter(paragraphs.map(|it| it.1.trim_end())).join("\n\n"))
}

fn check(cause: &CauseFile) -> Result<(), String> {
    let path = cause.path.with_extension("snap");
    let snapshot = fs::read_to_string(&path).map_err(|_| "has no case")?;
    let commands = snapshot.split("\n\n").next().unwrap().trim_end();
    let now = format!("{commands}\n\n{}\n", shown(&cause.id, commands)?);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, now).unwrap();
    } else if now != snapshot {
        return Err(format!("now shows\n{now}"));
    }
    Ok(())
}

fn main() {
    let of_cause = |it: CauseFile| Trial::test(it.id.clone(), move || Ok(check(&it)?));
    let mut trials = Vec::from_iter(cause_files().into_iter().map(of_cause));
    trials.push(Trial::test("reference", || {
        every_cause_is_in_the_reference_once_under_a_kebab_case_id();
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn every_cause_is_in_the_reference_once_under_a_kebab_case_id() {
    let reference = whymiss_core::causes_reference();
    let listed = reference.lines().filter_map(|it| it.strip_prefix("### "));
    let mut listed: Vec<&str> = listed.collect();
    listed.sort();
    let ids: BTreeSet<String> = cause_files().into_iter().map(|it| it.id).collect();
    assert_eq!(listed, Vec::from_iter(&ids));
    let is_kebab = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    assert!(listed.iter().all(|id| id.chars().all(is_kebab)));
}
