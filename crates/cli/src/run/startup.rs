//! Makes every Python that the job starts record itself, as the capture script does for its workers.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::SETUP;
use crate::arguments::Job;

const CAPTURE_SCRIPT: &str = include_str!("../../whymiss_capture.py");
// The Python package links to the same script, and no wheel is built without this crate.
const _: () = assert!(
    matches!(CAPTURE_SCRIPT.as_bytes(), [b'#', ..]),
    "This checkout has text files in place of symbolic links. Clone it again with `git clone -c core.symlinks=true`."
);
const SITECUSTOMIZE: &str = "\n_SITECUSTOMIZE = b\"\"\"\\\n";

/// A folder for the job's PYTHONPATH, which is removed when this is dropped.
pub struct Startup {
    /// As in the manifests of its captures.
    pub id: String,
    pub run: String,
    pub started: f64,
    folder: PathBuf,
    launch_folder: PathBuf,
    /// By this, other jobs with the same `-o` see that this one is running.
    _lock: Option<File>,
}

impl Startup {
    pub fn prepare(launch_folder: &Path) -> Result<Self> {
        let launch_folder = std::path::absolute(launch_folder)?;
        std::env::join_paths([&launch_folder])?;
        let now = crate::captures::now();
        let digest = |text: String| hex::encode(&Sha256::digest(text)[..8]);
        let id = digest(format!("{now:?} {}", std::process::id()));
        let folder = launch_folder.join(format!("{SETUP}/whymiss-capture-{id}-"));
        fs::create_dir(&folder)?;
        let startup = Self {
            id,
            run: digest(launch_folder.display().to_string()),
            started: now.as_secs_f64(),
            _lock: File::open(&folder).ok().filter(|it| it.try_lock().is_ok()),
            folder,
            launch_folder,
        };
        let (_, rest) = CAPTURE_SCRIPT.split_once(SITECUSTOMIZE).unwrap_or_default();
        let stub = rest.split_once(r#"""""#);
        let (stub, _) = stub.context("this build has no capture script")?;
        fs::write(startup.folder.join("whymiss_capture.py"), CAPTURE_SCRIPT)?;
        fs::write(startup.folder.join("sitecustomize.py"), stub)?;
        Ok(startup)
    }

    /// `caches` stands in for the job's cache directories.
    pub fn apply(&self, command: &mut Command, job: &Job, caches: Option<&Path>) {
        let asked = job.output.iter().flat_map(std::path::absolute);
        let outputs = itertools::chain([self.launch_folder.join("run.zip")], asked);
        let outputs = Vec::from_iter(outputs.map(|it| [it.display().to_string()]));
        let launch = json!({
            "outputs": outputs,
            "ir": !job.no_ir,
            "run": self.run,
            "id": self.id,
            "started": self.started,
            "is_supervised": true,
            "caches_under": caches.map(Path::to_string_lossy),
        });
        let mut path = self.folder.clone().into_os_string();
        if let Some(inherited) = std::env::var_os("PYTHONPATH").filter(|it| !it.is_empty()) {
            path.extend([if cfg!(unix) { ":" } else { ";" }.into(), inherited]);
        }
        command
            .env("PYTHONPATH", path)
            .env("WHYMISS_CAPTURE", json!({"launch": launch}).to_string());
    }

    pub fn has_python_started(&self) -> bool {
        self.folder.join("started").exists()
    }
}

impl Drop for Startup {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}
