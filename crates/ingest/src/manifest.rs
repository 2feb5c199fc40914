//! The manifest of a capture, which says what belongs to one launch.

use std::collections::HashMap;
use std::rc::Rc;

use serde::Deserialize;
use whymiss_model::{Artefact, Artefacts, Found, Located, paths};
use whymiss_report::End;

use crate::format::{Formats, JsonFormat};
use crate::{compile_record, json};

const NEWEST_FORMAT: u32 = 2;
/// A capture has its records at most this far below its manifest, as in `lookups/000000`.
const MAX_DEPTH: usize = 2;

pub const FORMATS: Formats = Formats {
    binary: &[],
    streams: &[],
    json: &[
        FORMAT,
        SAME_AS,
        END,
        compile_record::START,
        compile_record::END,
    ],
    text: &[],
};

const FORMAT: JsonFormat = JsonFormat {
    name: "capture manifest",
    known_keys: &["whymiss_capture"],
    matches: |value| value["tool"] == "whymiss_capture",
    read: |value| {
        let manifest: Manifest = json::parse(value)?;
        match manifest.format {
            ..=NEWEST_FORMAT => Ok(Rc::new(manifest)),
            format => Err(format!(
                "it has format {format}, and this whymiss reads up to format {NEWEST_FORMAT}; \
                 upgrade whymiss"
            )),
        }
    },
};

const SAME_AS: JsonFormat = JsonFormat {
    name: "list of files that are stored once",
    known_keys: &["same_as"],
    matches: |value| value["same_as"].is_object(),
    read: |value| Ok(Rc::new(json::parse::<SameAs>(value)?)),
};

const END: JsonFormat = JsonFormat {
    name: "end of a job",
    known_keys: &["job_ended"],
    matches: |value| value["job_ended"].is_string(),
    read: |value| Ok(Rc::new(json::parse::<JobEnd>(value)?)),
};

/// As the process saw it, or as `whymiss run` did.
#[derive(Deserialize)]
struct JobEnd {
    job_ended: End,
    /// In seconds since 1970.
    time: Option<f64>,
}

/// For each file that a folder of a capture leaves out, the earlier folder that has its bytes.
#[derive(Deserialize)]
struct SameAs {
    same_as: HashMap<String, String>,
}

/// Puts the files that a capture stores once into each of the folders that they belong to.
pub fn restore_equal_files(found: &mut Vec<Found>) {
    let all = Artefacts::new(found.iter().cloned());
    let by_path: HashMap<&str, &Found> = found.iter().map(|it| (&*it.path, it)).collect();
    let mut restored = Vec::new();
    for list in all.of::<SameAs>() {
        let (folder, root) = (list.folder(), paths::folder(paths::folder(list.folder())));
        for (name, earlier) in &list.same_as {
            let path = format!("{root}/{earlier}/{name}");
            let stored = by_path.get(path.trim_start_matches(|c| c == '/' && root.is_empty()));
            restored.extend(stored.map(|&it| Found {
                path: format!("{folder}/{name}").into(),
                ..it.clone()
            }));
        }
    }
    found.extend(restored);
}

#[derive(Deserialize, PartialEq)]
pub struct Manifest {
    format: u32,
    /// Shared by the processes of one launch, as far as they can tell.
    #[serde(default)]
    pub run: String,
    /// In seconds since 1970. Older captures lack it.
    pub started: Option<f64>,
    /// Equal for the files that one process wrote for two outputs. Older captures lack it.
    pub writer: Option<String>,
    /// Whether the job's end is added to it, so that without one the job was killed.
    #[serde(default)]
    awaits_end: bool,
    pub stand_in_cache: Option<String>,
}

/// The captures among some artefacts, by their folders.
pub struct Captures(HashMap<String, (Rc<Manifest>, Vec<Rc<JobEnd>>)>);

impl Captures {
    pub fn among(artefacts: &Artefacts) -> Self {
        let by_folder = |it: Located<Manifest>| (it.folder().to_owned(), (it.artefact, Vec::new()));
        let mut captures: HashMap<_, _> = artefacts.of().map(by_folder).collect();
        for end in artefacts.of::<JobEnd>() {
            if let Some((_, ends)) = captures.get_mut(end.folder()) {
                ends.push(end.artefact);
            }
        }
        Self(captures)
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &Manifest)> {
        self.0.iter().map(|(root, it)| (&**root, &*it.0))
    }

    /// The worst of all the captures with one of these run ids. One that was cut may have lost its own.
    pub fn end_of(&self, runs: &[&str], are_whole: bool) -> End {
        let ends = self.of_runs(runs).filter_map(|(manifest, ends)| {
            let ends = ends.iter().map(|it| it.job_ended);
            // `whymiss run` knows the exit status that the process did not.
            let seen = ends.max_by_key(|&end| (end != End::Unknown, end));
            seen.or((manifest.awaits_end && are_whole).then_some(End::Killed))
        });
        ends.max().unwrap_or_default()
    }

    /// In seconds since 1970.
    pub fn end_time(&self, runs: &[&str]) -> Option<f64> {
        let ends = self.of_runs(runs).flat_map(|it| &it.1);
        ends.filter_map(|it| it.time).reduce(f64::max)
    }

    fn of_runs(&self, runs: &[&str]) -> impl Iterator<Item = &(Rc<Manifest>, Vec<Rc<JobEnd>>)> {
        self.0.values().filter(|it| runs.contains(&&*it.0.run))
    }

    /// The capture that a folder is, or is a part of.
    pub fn around(&self, folder: &str) -> Option<(&str, &Manifest)> {
        let mut roots = paths::upwards(folder).take(1 + MAX_DEPTH);
        let (root, (manifest, _)) = roots.find_map(|it| self.0.get_key_value(it))?;
        Some((root, manifest))
    }

    /// The one capture of all, if it lies in this folder.
    pub fn only_one_in(&self, folder: &str) -> Option<&str> {
        let root = self.0.keys().next().filter(|_| self.0.len() == 1)?;
        (paths::folder(root) == folder).then_some(root)
    }
}

impl Artefact for Manifest {
    fn description(&self) -> String {
        "capture".into()
    }
}

impl Artefact for SameAs {
    fn description(&self) -> String {
        SAME_AS.name.into()
    }
}

impl Artefact for JobEnd {
    fn description(&self) -> String {
        END.name.into()
    }
}
