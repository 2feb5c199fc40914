//! The files on disk that one `-o` stands for: `run.zip`, `run.rank3.zip`, `run.worker1.zip`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use zip::write::SimpleFileOptions;

const MARKS: &[&str] = &["rank", "worker", "job"];

/// `None` unless the file is a capture. A cut one has no directory, but begins with its manifest.
pub fn manifest_of(path: &Path) -> Option<Value> {
    let mut file = BufReader::new(File::open(path).ok().filter(|_| path.is_file())?);
    let member = zip::read::read_zipfile_from_stream(&mut file).ok()??;
    let manifest: Value = serde_json::from_reader(io::Read::take(member, 1 << 16)).ok()?;
    (manifest["tool"] == "whymiss_capture").then_some(manifest)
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

/// A capture of a job that compiled nothing. It replaces no file.
pub fn write_idle(path: &Path, manifest: &Value) -> io::Result<()> {
    let mut zip = zip::ZipWriter::new(File::create_new(path)?);
    zip.start_file("manifest.json", SimpleFileOptions::default())?;
    zip.write_all(manifest.to_string().as_bytes())?;
    zip.finish()?;
    Ok(())
}
