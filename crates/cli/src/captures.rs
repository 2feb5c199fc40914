//! The files on disk that one `-o` stands for: `run.zip`, `run.rank3.zip`, `run.worker1.zip`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, ensure};
use itertools::{Itertools, chain};
use serde_json::{Value, json};
use whymiss_report::End;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const MARKS: &[&str] = &["rank", "worker", "job", "idle"];

/// `None` unless the file is a capture. A cut one has no directory, but begins with its manifest.
pub fn manifest_of(path: &Path) -> Option<Value> {
    let mut file = BufReader::new(File::open(path).ok().filter(|_| path.is_file())?);
    let member = zip::read::read_zipfile_from_stream(&mut file).ok()??;
    let manifest: Value = serde_json::from_reader(io::Read::take(member, 1 << 16)).ok()?;
    (manifest["tool"] == "whymiss_capture").then_some(manifest)
}

/// A capture's process holds a lock on it.
pub fn is_being_written(path: &Path) -> bool {
    File::open(path).is_ok_and(|it| is_held(it.try_lock_shared())) && manifest_of(path).is_some()
}

/// Whether an attempt to lock a file met another's lock. Some file systems have no locks.
pub fn is_held(attempt: Result<(), fs::TryLockError>) -> bool {
    matches!(attempt, Err(fs::TryLockError::WouldBlock))
}

/// Since 1970.
pub fn now() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// `run.rank3.zip` for `run.zip` and `.rank3`.
pub fn marked(output: &Path, mark: &str) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(mark);
    let marked = output.with_file_name(name);
    marked.with_added_extension(output.extension().unwrap_or_default())
}

/// The captures that are named like it and whose manifests are wanted, in the order of their names.
pub fn family_of(output: &Path, is_wanted: impl Fn(Value) -> bool) -> Vec<PathBuf> {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let is_mark = |it: &str| MARKS.contains(&it.trim_end_matches(char::is_numeric));
    let is_member = |path: &PathBuf| {
        let own = path.file_stem().unwrap_or_default().to_string_lossy();
        let marks = own.strip_prefix(&*stem).map(|it| it.split('.'));
        path.extension() == output.extension()
            && marks.is_some_and(|mut it| it.next() == Some("") && it.all(is_mark))
    };
    let entries = fs::read_dir(Path::new(".").join(output).with_file_name(""));
    let entries = entries.into_iter().flatten().flatten();
    let paths = entries.map(|it| output.with_file_name(it.file_name()));
    let family = paths.filter(|it| is_member(it) && manifest_of(it).is_some_and(&is_wanted));
    family.sorted().collect()
}

pub fn refuse_unless_capture(path: &Path) -> Result<()> {
    let has_content = File::open(path).is_ok() && path.metadata()?.len() > 0;
    ensure!(
        !path.is_dir() && (!path.is_file() || !has_content || manifest_of(path).is_some()),
        "cannot write {}: it exists and is not a capture, so it is left as it is. Name another \
         file to record to, such as run.zip.",
        path.display()
    );
    Ok(())
}

/// With the files of each capture's other processes, and of any later job that left it in place.
pub fn with_rest_of_launch(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let rest = |path: &PathBuf| {
        let own = manifest_of(path)?;
        let is_later = |it: &Value| it["started"].as_f64() > own["started"].as_f64();
        Some(family_of(path, |it| {
            it["run"] == own["run"] || is_later(&it)
        }))
    };
    let rest = paths.iter().filter_map(rest).concat();
    chain(paths, rest).unique().collect()
}

/// Adds the job's end to its captures. Where no process has taken the output's name, an empty capture
/// does; beside an earlier job's, it is `run.idle.zip`.
pub fn finish(output: &Path, manifest: &Value, end: End) -> Result<()> {
    let own = || family_of(output, |it| it["launch"] == manifest["launch"]);
    let empty = match File::create_new(output) {
        Err(_) if own().is_empty() => {
            let path = marked(output, ".idle");
            refuse_unless_capture(&path)?;
            File::create(path)
        }
        taken => taken,
    };
    if let Ok(file) = empty {
        add(ZipWriter::new(file), "manifest.json", manifest)?;
    }
    let end = json!({"job_ended": end, "time": now().as_secs_f64()});
    for path in own() {
        let file = File::options().read(true).write(true).open(path)?;
        // A process that has outlived the job is still writing its own.
        if !is_held(file.try_lock()) {
            add(ZipWriter::new_append(file)?, "exit.json", &end)?;
        }
    }
    Ok(())
}

fn add(mut zip: ZipWriter<File>, name: &str, content: &Value) -> io::Result<()> {
    zip.start_file(name, SimpleFileOptions::default())?;
    zip.write_all(content.to_string().as_bytes())?;
    let mut file = zip.finish()?;
    let length = io::Seek::stream_position(&mut file)?;
    file.set_len(length)
}
