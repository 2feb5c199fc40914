//! Loads fixtures as a user would drop them.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};
use whymiss_core::Workspace;
use whymiss_report::{Entry, Finding, Lookup, Report, Severity, Side};

pub type Files = Vec<(String, Vec<u8>)>;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

pub fn bytes(fixture: &str) -> Vec<u8> {
    let path = repository("tests/fixtures").join(fixture);
    fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn text(fixture: &str) -> String {
    String::from_utf8(bytes(fixture)).unwrap()
}

pub fn json(fixture: &str) -> Value {
    serde_json::from_slice(&bytes(fixture)).unwrap()
}

/// The names in a fixture folder, sorted.
pub fn names(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(repository("tests/fixtures").join(folder)).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    assert!(!names.is_empty(), "{folder} is empty");
    names
}

/// A fixture, or all the files under it, each under its bare name.
pub fn files(fixture: &str) -> Files {
    let walk = WalkDir::new(repository("tests/fixtures").join(fixture)).sort_by_file_name();
    let files = walk
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file());
    let read = |it: DirEntry| {
        (
            it.file_name().to_string_lossy().into_owned(),
            fs::read(it.path()).unwrap(),
        )
    };
    files.map(read).collect()
}

/// The members of a zip, each under its path.
pub fn unzipped(fixture: &str) -> Files {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes(fixture))).unwrap();
    let count = zip.len();
    let member = |index| {
        let mut member = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        member.read_to_end(&mut bytes).unwrap();
        let path = String::from_utf8_lossy(member.name_raw()).into_owned();
        (path, bytes)
    };
    (0..count).map(member).collect()
}

pub fn file(name: &str, content: impl Into<Vec<u8>>) -> Files {
    vec![(name.to_owned(), content.into())]
}

pub fn without(mut files: Files, name: &str) -> Files {
    files.retain(|(known, _)| known != name);
    files
}

pub fn edited(mut files: Files, name: &str, edit: impl FnOnce(&mut Value)) -> Files {
    let (_, bytes) = files.iter_mut().find(|(known, _)| known == name).unwrap();
    let mut value = serde_json::from_slice(bytes).unwrap();
    edit(&mut value);
    *bytes = value.to_string().into_bytes();
    files
}

pub fn workspace(a: Files, b: Files) -> Workspace {
    let mut workspace = Workspace::new();
    for (side, files) in [(Side::A, a), (Side::B, b)] {
        for (name, bytes) in files {
            workspace.add(side, &name, bytes);
        }
    }
    workspace
}

pub fn inspect(files: Files) -> Report {
    workspace(files, Vec::new()).report()
}

pub fn diff(a: Files, b: Files) -> Report {
    workspace(a, b).report()
}

#[track_caller]
pub fn only_lookup(report: &Report) -> &Lookup {
    match report.lookups.as_slice() {
        [only] => only,
        others => panic!("{} lookups; problems: {:?}", others.len(), report.problems),
    }
}

#[track_caller]
pub fn finding<'a>(report: &'a Report, id: &str) -> &'a Finding {
    let found = report.findings.iter().find(|finding| finding.id == id);
    found.unwrap_or_else(|| panic!("no {id} among {:?}", ids(report)))
}

pub fn ids(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|it| it.id.as_str()).collect()
}

/// The finding with this id says all of these, in its summary or its evidence.
#[track_caller]
pub fn assert_says(report: &Report, id: &str, words: &[&str]) {
    let alike = report.findings.iter().filter(|it| it.id == id);
    let said: String = alike.map(said).collect();
    for word in words {
        assert!(
            said.contains(word),
            "{id} lacks {word}: {:#?}",
            report.findings
        );
    }
}

/// Entries and their children, at any depth.
pub fn descendants(entries: &[Entry]) -> Vec<&Entry> {
    let below = entries
        .iter()
        .flat_map(|entry| descendants(&entry.children));
    entries.iter().chain(below).collect()
}

pub fn entry<'a>(lookup: &'a Lookup, name: &str) -> &'a Entry {
    let found = descendants(&lookup.entries)
        .into_iter()
        .find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("no {name} in {lookup:#?}"))
}

/// Compares a generated file with its committed copy, or rewrites that under `UPDATE_DOCS=1`.
#[track_caller]
pub fn assert_fresh(path: &str, generated: &str) {
    let file = repository(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, generated).unwrap();
    }
    let committed = fs::read_to_string(file).unwrap_or_default();
    assert!(
        committed == generated,
        "{path} is stale; run `UPDATE_DOCS=1 cargo test`"
    );
}

/// The ids of the findings that are causes.
pub fn causes(report: &Report) -> Vec<&str> {
    let causes = report
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Cause);
    causes.map(|it| it.id.as_str()).collect()
}

/// All of a finding that a reader sees.
pub fn said(it: &Finding) -> String {
    let evidence = it.evidence.iter().map(|it| {
        format!(
            "{}: {} {}\n",
            it.label,
            it.values(),
            it.at.as_deref().unwrap_or_default()
        )
    });
    let rest = it
        .consequences
        .iter()
        .chain([&it.advice])
        .chain(&it.command)
        .map(|it| format!("{it}\n"));
    format!(
        "{} {}\n{}",
        it.id,
        it.summary,
        String::from_iter(evidence.chain(rest))
    )
}
