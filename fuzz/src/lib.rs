//! What the fuzz targets share: sound files, and asking a workspace all that a user could.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use whymiss_core::{Masking, Workspace};
use whymiss_report::{Edit, Entry, Side, Subject, Topic};

/// A name and the bytes.
pub type File<'a> = (&'a str, &'a [u8]);

/// Starts each file of a bundle, and is followed by a line with its name.
/// `tools/_fuzz_seeds.py` writes them.
const FILE_MARK: &[u8] = b"\n#file ";
const SUBJECTS_OPENED: usize = 2;
/// Its table of hundreds of fields takes several times as long as all the rest.
const SLOW_ENTRY: &str = "compile_options";
/// One input in this many opens it. The bytes choose, so a fault can be repeated.
const SLOW_ENTRY_ODDS: u64 = 32;

#[macro_export]
macro_rules! fixture {
    ($($part:expr),+) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/", $($part),+))
    };
}

macro_rules! lookup {
    ($($name:literal),+) => {
        [$(($name, fixture!("keys/0.12.1-cpu/sharded/input/", $name))),+]
    };
}

/// The files of one JAX lookup.
pub const LOOKUP: [File; 4] = lookup![
    "module.mlirbc",
    "compile_options.pb",
    "config.json",
    "topology.json"
];

pub const TORCH_XLA_RUN: [File; 2] = [
    (
        "config.json",
        fixture!("torch_xla/2.5.1/baseline/config.json"),
    ),
    ("ir.txt", fixture!("torch_xla/2.5.1/baseline/ir.txt")),
];

/// Splits one input into several files. What comes before the first mark is called `first_name`.
pub fn unbundle<'a>(first_name: &'a str, bundle: &'a [u8]) -> Vec<File<'a>> {
    let mut files = Vec::new();
    let (mut name, mut rest) = (first_name, bundle);
    while let Some((bytes, after)) = split_once(rest, FILE_MARK) {
        files.extend((!bytes.is_empty()).then_some((name, bytes)));
        let (line, after) = split_once(after, b"\n").unwrap_or((after, &[]));
        (name, rest) = (str::from_utf8(line).unwrap_or(first_name), after);
    }
    files.push((name, rest));
    files
}

/// `sound`, with `files` added or put in place of their namesakes.
pub fn beside<'a>(sound: &[File<'a>], files: &[File<'a>]) -> Vec<File<'a>> {
    let is_kept = |(name, _): &&File| files.iter().all(|(other, _)| other != name);
    sound.iter().filter(is_kept).chain(files).copied().collect()
}

/// Names that begin with `b/` go to run B.
pub fn loaded(a: &[File], b: &[File]) -> Workspace {
    let mut workspace = Workspace::new();
    for (side, files) in [(Side::A, a), (Side::B, b)] {
        for (name, bytes) in files {
            let side = if name.starts_with("b/") {
                Side::B
            } else {
                side
            };
            workspace.add(side, name, bytes.to_vec());
        }
    }
    workspace
}

/// Loads the files, and opens what the page would offer.
pub fn examine(a: &[File], b: &[File]) {
    let mut workspace = loaded(a, b);
    workspace.reply(Masking::Masked);
    let overview = workspace.overview();
    for title in overview.exhibits {
        workspace.sections(&Topic::Exhibit { title });
    }
    let rows = overview.groups.iter().flat_map(|group| &group.rows);
    let lot = BuildHasherDefault::<DefaultHasher>::new().hash_one((a, b));
    let skipped = (!lot.is_multiple_of(SLOW_ENTRY_ODDS)).then_some(SLOW_ENTRY);
    for row in rows.take(SUBJECTS_OPENED) {
        open(&mut workspace, row.subject, skipped);
    }
}

fn open(workspace: &mut Workspace, subject: Subject, skipped: Option<&str>) {
    let comparison = workspace.comparison(subject).expect("a listed subject");
    let id = subject.b.unwrap_or(subject.a);
    let mut entries: Vec<&Entry> = comparison.a.entries.iter().collect();
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children.first());
        for subject in [subject, Subject { a: id, b: None }] {
            let name = entry.name.clone();
            if Some(&*name) != skipped {
                workspace.sections(&Topic::Entry { subject, name });
            }
        }
        workspace.hashed_bytes(id, &entry.name, 0..16);
    }
    if let Some(control) = workspace.controls(id).into_iter().next() {
        let (setting, value) = (control.setting, None);
        let _ = workspace.predict(id, &[Edit { setting, value }]);
    }
}

fn split_once<'a>(bytes: &'a [u8], mark: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let at = memchr::memmem::find(bytes, mark)?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}
