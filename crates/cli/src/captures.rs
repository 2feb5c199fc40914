//! The files on disk that one `-o` stands for: `run.zip`, `run.rank3.zip`, `run.worker1.zip`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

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
    let is_locked =
        |file: File| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
    File::open(path).is_ok_and(is_locked) && manifest_of(path).is_some()
}

pub fn now() -> f64 {
    std::time::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs_f64()
}

/// `run.rank3.zip` for `run.zip` and `.rank3`.
pub fn marked(output: &Path, mark: &str) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(mark);
    name.extend(
        output
            .extension()
            .into_iter()
            .flat_map(|it| [".".as_ref(), it]),
    );
    output.with_file_name(name)
}

/// The captures that are named like it, with their manifests, in the order of their names.
pub fn family_of(output: &Path) -> Vec<(PathBuf, Value)> {
    let stem = output.file_stem().unwrap_or_default().to_string_lossy();
    let is_mark = |it: &str| MARKS.contains(&it.trim_end_matches(char::is_numeric));
    let is_member = |path: &PathBuf| {
        let own = path.file_stem().unwrap_or_default().to_string_lossy();
        let marks = own.strip_prefix(&*stem).map(|it| it.split('.'));
        path.extension() == output.extension()
            && marks.is_some_and(|mut it| it.next() == Some("") && it.all(is_mark))
    };
    let entries = fs::read_dir(Path::new(".").join(output).with_file_name(""));
    let paths = entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| output.with_file_name(it.file_name()));
    let mut family: Vec<_> = paths
        .filter(is_member)
        .filter_map(|it| Some((it.clone(), manifest_of(&it)?)))
        .collect();
    family.sort_by(|a, b| a.0.cmp(&b.0));
    family
}

pub fn refuse_unless_capture(path: &Path) -> io::Result<()> {
    let has_content = File::open(path).is_ok() && path.metadata()?.len() > 0;
    if path.is_dir() || (path.is_file() && has_content && manifest_of(path).is_none()) {
        return Err(io::Error::other(format!(
            "cannot write {}: it exists and is not a capture, so it is left as it is. Name another \
             file to record to, such as run.zip.",
            path.display()
        )));
    }
    Ok(())
}

/// With the files of each capture's other processes, and of any later job that left it in place.
pub fn with_rest_of_launch(paths: &[PathBuf]) -> Vec<PathBuf> {
    let rest = |path: &PathBuf| {
        let own = manifest_of(path)?;
        let is_wanted = move |it: &Value| {
            it["run"] == own["run"] || it["started"].as_f64() > own["started"].as_f64()
        };
        Some(
            family_of(path)
                .into_iter()
                .filter(move |it| is_wanted(&it.1))
                .map(|it| it.0),
        )
    };
    whymiss_model::distinct(
        paths
            .iter()
            .cloned()
            .chain(paths.iter().filter_map(rest).flatten()),
    )
    .collect()
}

/// Adds the job's end to its captures. Where no process has taken the output's name, an empty capture
/// does; beside an earlier job's, it is `run.idle.zip`.
pub fn finish(output: &Path, manifest: &Value, end: End) -> io::Result<()> {
    let own = || {
        family_of(output)
            .into_iter()
            .filter(|it| it.1["launch"] == manifest["launch"])
    };
    let empty = match File::create_new(output) {
        Err(_) if own().next().is_none() => {
            let path = marked(output, ".idle");
            refuse_unless_capture(&path).and_then(|()| File::create(path))
        }
        taken => taken,
    };
    if let Ok(file) = empty {
        add(ZipWriter::new(file), "manifest.json", manifest)?;
    }
    for (path, _) in own() {
        let file = File::options().read(true).write(true).open(path)?;
        // A process that has outlived the job is still writing its own.
        if !matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            add(
                ZipWriter::new_append(file)?,
                "exit.json",
                &json!({"job_ended": end, "time": now()}),
            )?;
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
