//! `--html`: the masked answer as one file or, with `--no-mask`, the page with the inputs in it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flate2::write::GzEncoder;
use serde_json::json;
use tempfile::NamedTempFile;
use whymiss_model::words;
use whymiss_report::{Edit, LoadedFile, Report, SharedAnswer, Timeline};

use crate::load::{Source, Sources};

const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/page.html"));
/// The work goes before the page's first asset.
const FIRST_ASSET: &str = r#"<script type="text/plain" data-asset="#;
const WORK: &str = r#"<script type="text/plain" id="work">"#;
const NO_PAGE: &str = "this build has no page for --html with --no-mask. Get whymiss.html from a hosted copy of whymiss, or make it with \
    `./dev build`, and set WHYMISS_PAGE to its path. The wheels from `./dev package` have it built in.";
/// A page's work begins within this many bytes.
const HEAD_SIZE: u64 = 1 << 20;

pub struct Page {
    /// Only for `--no-mask`.
    template: Option<String>,
    target: PathBuf,
}

impl Page {
    /// Fails before any slow work is done. `keep` are files that this command reads or writes.
    pub fn prepare(target: &Path, no_mask: bool, keep: &[&PathBuf]) -> io::Result<Self> {
        let template = no_mask.then(template).transpose()?;
        // Through a link, the file that it leads to is replaced.
        let real = |path: &Path| {
            fs::canonicalize(path)
                .or_else(|_| std::path::absolute(path))
                .ok()
        };
        if keep.iter().any(|it| real(it) == real(target)) {
            return Err(about(
                target,
                "this command also uses it, so it is left as it is",
            ));
        }
        if target.exists() && !is_ours(target).map_err(|error| about(target, error))? {
            return Err(about(
                target,
                "it exists and whymiss did not write it, so it is left as it is",
            ));
        }
        let page = Self {
            template,
            target: target.to_owned(),
        };
        page.draft()
            .map_err(|error| about(target, format!("cannot write it: {}", error.kind())))?;
        Ok(page)
    }

    pub fn holds_inputs(&self) -> bool {
        self.template.is_some()
    }

    /// Returns what to tell the user.
    pub fn write(
        &self,
        report: &Report,
        timelines: &[Timeline],
        sources: &Sources,
        edits: &[Edit],
    ) -> io::Result<String> {
        let write = || {
            let mut draft = self.draft()?;
            let holds = match &self.template {
                Some(template) => {
                    write_work(template, draft.as_file_mut(), report, sources, edits)?
                }
                None => {
                    draft.write_all(
                        whymiss_core::shared_answer(report, timelines)
                            .document()
                            .as_bytes(),
                    )?;
                    "the answer, masked, and none of the inputs.".into()
                }
            };
            // The job may have made a file of that name.
            match self.target.exists() && is_ours(&self.target)? {
                true => draft.persist(fs::canonicalize(&self.target)?)?,
                false => draft.persist_noclobber(&self.target)?,
            };
            Ok(format!("Wrote {}. It holds {holds}", self.target.display()))
        };
        write().map_err(|error: io::Error| about(&self.target, error))
    }

    /// Takes the target's place once it is whole.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let path = fs::canonicalize(&self.target).or_else(|_| std::path::absolute(&self.target))?;
        let folder = path.parent().unwrap_or(&path);
        tempfile::Builder::new()
            .prefix(".whymiss-")
            .make_in(folder, |path| File::create_new(path))
    }
}

fn is_ours(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    if path.is_file() {
        File::open(path)?.take(HEAD_SIZE).read_to_end(&mut head)?;
    }
    let head = String::from_utf8_lossy(&head);
    Ok(head.starts_with(SharedAnswer::DOCUMENT_START)
        || (head.contains("<title>whymiss") && head.contains(WORK)))
}

/// The page, without any work that it holds.
fn template() -> io::Result<String> {
    let mut page = match std::env::var_os("WHYMISS_PAGE") {
        Some(path) => fs::read_to_string(&path).map_err(|error| about(path.as_ref(), error))?,
        None => BUILT_IN.to_owned(),
    };
    let first_asset = page
        .find(FIRST_ASSET)
        .filter(|_| !page.contains(" data-url="));
    let first_asset = first_asset.ok_or_else(|| io::Error::other(NO_PAGE))?;
    if let Some(work) = page[..first_asset].find(WORK) {
        page.replace_range(work..first_asset, "");
    }
    Ok(page)
}

/// Returns what the file holds. Files of which nothing was used are left out.
fn write_work(
    template: &str,
    file: &mut File,
    report: &Report,
    sources: &Sources,
    edits: &[Edit],
) -> io::Result<String> {
    let files: Vec<_> = report
        .files
        .iter()
        .filter(|it| it.recognised_as.is_some())
        .collect();
    write_page(template, file, &files, sources, edits)?;
    let names = words::list(files.iter().map(|it| &it.name), 4);
    let has_capture = files
        .iter()
        .any(|it| it.recognised_as.as_deref() == Some("capture"));
    let model = if has_capture {
        " A capture has the program, its constants and its source paths, unless it was made with --no-ir."
    } else {
        ""
    };
    Ok(format!("all of {names}, with nothing masked.{model}"))
}

fn write_page(
    template: &str,
    file: &mut File,
    files: &[&LoadedFile],
    sources: &Sources,
    edits: &[Edit],
) -> io::Result<()> {
    let (before, after) = template.split_at(template.find(FIRST_ASSET).unwrap_or(0));
    let mut page = BufWriter::new(file);
    write!(page, "{before}{WORK}")?;

    let members = files
        .iter()
        .map(|it| json!({"side": it.side, "name": it.name, "size": it.size}));
    let view = if edits.is_empty() {
        json!({})
    } else {
        json!({"tab": "what-if"})
    };
    let header = json!({"view": view, "edits": edits, "files": members.collect::<Vec<_>>()});
    let mut work = GzEncoder::new(
        EncoderWriter::new(&mut page, &STANDARD),
        flate2::Compression::default(),
    );
    writeln!(work, "whymiss saved work, format 1\n{header}")?;
    for file in files {
        // A log may have grown since it was read.
        let copied = match &sources[&file.id] {
            Source::File(path) => io::copy(&mut File::open(path)?.take(file.size), &mut work)?,
            Source::Bytes(bytes) => io::copy(&mut &bytes[..], &mut work)?,
        };
        if copied < file.size {
            return Err(io::Error::other(format!(
                "{} has become shorter",
                file.name
            )));
        }
    }
    work.finish()?.finish()?;
    write!(page, "</script>\n{after}")?;
    page.flush()
}

fn about(path: &Path, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {cause}", path.display()))
}
