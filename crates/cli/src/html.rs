//! `--html`: the masked answer as one file or, with `--no-mask`, the page with the inputs in it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use tempfile::NamedTempFile;
use whymiss_core::shared_answer;
use whymiss_model::words;
use whymiss_report::{Edit, Report, SharedAnswer, Timeline};

use crate::load::{Loader, Source, Sources};

const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/page.html"));
/// The work goes before the page's first asset.
const FIRST_ASSET: &str = r#"<script type="text/plain" data-asset="#;
const WORK: &str = r#"<script type="text/plain" id="work">"#;
const NO_PAGE: &str = "this build has no page for --html with --no-mask. Get whymiss.html from a hosted copy of whymiss, or make it with \
    `./dev build`, and set WHYMISS_PAGE to its path. The wheels from `./dev package` have it built in.";
/// A page's work begins within this many bytes.
const HEAD_SIZE: u64 = 1 << 20;
const ABOUT_CAPTURES: &str = " A capture has the program, its constants and its source paths, unless it was made with --no-ir.";

#[derive(Default)]
pub struct Page {
    /// Only for `--no-mask`.
    template: Option<String>,
    target: PathBuf,
    timelines: Vec<Timeline>,
    sources: Sources,
}

impl Page {
    /// Fails before any slow work is done. `keep` are files that this command reads or writes.
    pub fn prepare(
        target: &Option<PathBuf>,
        no_mask: bool,
        keep: &[PathBuf],
    ) -> Result<Option<Self>> {
        let Some(target) = target else {
            return Ok(None);
        };
        let page = Self {
            template: no_mask.then(template).transpose()?,
            target: target.clone(),
            ..Self::default()
        };
        page.check_target(keep)
            .context(target.display().to_string())?;
        Ok(Some(page))
    }

    /// What it needs besides the report.
    pub fn take_from(&mut self, loader: &mut Loader) {
        self.timelines = loader.workspace.timelines();
        self.sources = std::mem::take(&mut loader.sources);
    }

    /// Returns what to tell the user.
    pub fn write(&self, report: &Report, edits: &[Edit]) -> Result<String> {
        let name = self.target.display().to_string();
        let holds = self.replace_target(report, edits).context(name.clone())?;
        Ok(format!("Wrote {name}. It holds {holds}"))
    }

    fn check_target(&self, keep: &[PathBuf]) -> Result<()> {
        let is_target = |it: &PathBuf| real(it).ok() == real(&self.target).ok();
        let is_free = !keep.iter().any(is_target);
        ensure!(is_free, "this command also uses it, so it is left as it is");
        ensure!(
            !self.target.exists() || is_ours(&self.target)?,
            "it exists and whymiss did not write it, so it is left as it is"
        );
        let draft = self.draft().map_err(|it| io::Error::from(it.kind()));
        draft.map(drop).context("cannot write it")
    }

    fn replace_target(&self, report: &Report, edits: &[Edit]) -> Result<String> {
        let mut draft = self.draft()?;
        let holds = match &self.template {
            Some(template) => self.write_work(template, draft.as_file(), report, edits)?,
            None => {
                let answer = shared_answer(report, &self.timelines);
                draft.write_all(answer.document().as_bytes())?;
                "the answer, masked, and none of the inputs.".into()
            }
        };
        // The job may have made a file of that name.
        let kept = match is_ours(&self.target)? {
            true => draft.persist(real(&self.target)?),
            false => draft.persist_noclobber(&self.target),
        };
        kept.map_err(io::Error::from)?;
        Ok(holds)
    }

    /// Takes the target's place once it is whole.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let path = real(&self.target)?;
        tempfile::Builder::new()
            .prefix(".whymiss-")
            .make_in(path.parent().unwrap_or(&path), |it| File::create_new(it))
    }

    /// Returns what the file holds. Files of which nothing was used are left out.
    fn write_work(
        &self,
        template: &str,
        file: &File,
        report: &Report,
        edits: &[Edit],
    ) -> Result<String> {
        let mut files = report.files.clone();
        files.retain(|it| it.recognised_as.is_some() && self.sources.contains_key(&it.id));
        let members = files
            .iter()
            .map(|it| json!({"side": it.side, "name": it.name, "size": it.size}));
        let view = match edits {
            [] => json!({}),
            _ => json!({"tab": "what-if"}),
        };
        let header = json!({"view": view, "edits": edits, "files": Vec::from_iter(members)});

        let (before, after) = template.split_at(template.find(FIRST_ASSET).unwrap_or(0));
        let mut page = BufWriter::new(file);
        write!(page, "{before}{WORK}")?;
        let base64 = EncoderWriter::new(&mut page, &STANDARD);
        let mut work = GzEncoder::new(base64, Compression::default());
        writeln!(work, "whymiss saved work, format 1\n{header}")?;
        for file in &files {
            // A log may have grown since it was read.
            let copied = match &self.sources[&file.id] {
                Source::File(path) => io::copy(&mut File::open(path)?.take(file.size), &mut work)?,
                Source::Bytes(bytes) => io::copy(&mut &bytes[..], &mut work)?,
            };
            ensure!(copied >= file.size, "{} has become shorter", file.name);
        }
        work.finish()?.finish()?;
        write!(page, "</script>\n{after}")?;
        page.flush()?;

        let names = words::list(files.iter().map(|it| &it.name), 4);
        let mut kinds = files.iter().flat_map(|it| &it.recognised_as);
        let model = kinds.any(|it| it == "capture").then_some(ABOUT_CAPTURES);
        Ok(format!("all of {names}, with nothing masked.") + model.unwrap_or_default())
    }
}

/// Through a link, the file that it leads to is replaced.
fn real(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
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
fn template() -> Result<String> {
    let mut page = match std::env::var_os("WHYMISS_PAGE") {
        Some(path) => fs::read_to_string(&path).context(path.display().to_string())?,
        None => BUILT_IN.to_owned(),
    };
    ensure!(!page.contains(" data-url="), NO_PAGE);
    let first_asset = page.find(FIRST_ASSET).context(NO_PAGE)?;
    if let Some(work) = page[..first_asset].find(WORK) {
        page.replace_range(work..first_asset, "");
    }
    Ok(page)
}
