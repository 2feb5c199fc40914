//! The `.whymiss` folder: one folder for each of the last launches, under a name that is never reused.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::WalkDir;

use super::SETUP;
use super::rank::Rank;
use crate::captures::{is_held, now};

pub const FOLDER: &str = ".whymiss";
const KEPT_LAUNCHES: usize = 16;
const KEPT_BYTES: u64 = 256 << 20;
/// A miss takes two launches to show, and its cure two more.
const COMPARED_LAUNCHES: usize = 3;
const COMPARED_BYTES: u64 = 16 << 20;
/// A rank that starts this much later than the first, which has ended since, is of another launch.
const JOINING_MILLISECONDS: u64 = 60_000;

pub struct History<'a> {
    root: PathBuf,
    /// The first part of its launches' names.
    label: String,
    /// A digest of all that must be equal for two launches to be compared.
    command: String,
    rank: &'a Rank,
}

/// A launch's folder, which is not pruned while this lives.
pub struct Launch {
    pub folder: PathBuf,
    _lock: File,
}

impl<'a> History<'a> {
    pub fn open(root: &Path, label: String, command: String, rank: &'a Rank) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        #[cfg(unix)]
        fs::set_permissions(root, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        fs::write(root.join(".gitignore"), "*\n")?;
        Ok(Self {
            root: root.to_owned(),
            label,
            command,
            rank,
        })
    }

    /// The last few launches of this command that this rank saw to their end, oldest first.
    pub fn latest(&self) -> Vec<Launch> {
        let (_guard, mut bytes) = (self.guard(), 0);
        let launches = self.launches().into_iter().map(|it| it.1);
        let own =
            launches.filter(|it| note(it, "command") == self.command && self.end_mark(it).exists());
        let fits = |(newer, folder): &(usize, PathBuf)| {
            bytes += size_of(folder);
            *newer == 0 || (*newer < COMPARED_LAUNCHES && bytes < COMPARED_BYTES)
        };
        let fitting = own.enumerate().take_while(fits);
        let mut latest = fitting.flat_map(|it| Launch::hold(it.1)).collect_vec();
        latest.reverse();
        latest
    }

    pub fn end_mark(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{SETUP}/ended{}", self.rank.mark()))
    }

    /// A new folder, or the one that the other ranks of this launch have begun.
    pub fn begin(&self) -> io::Result<Launch> {
        let _guard = self.guard()?;
        let (now, launches) = (now().as_millis() as u64, self.launches());
        let joined = launches.iter().rev().find(|(time, folder)| {
            let is_current = now.saturating_sub(*time) < JOINING_MILLISECONDS || is_in_use(folder);
            let is_ours =
                note(folder, "job") == self.rank.job && note(folder, "command") == self.command;
            self.rank.number.is_some() && is_ours && is_current && self.claim(folder).is_ok()
        });
        let folder = match joined {
            Some((_, folder)) => folder.clone(),
            None => self.create(launches.first().map_or(now, |it| now.max(it.0 + 1)))?,
        };
        let launch = Launch::hold(folder)?;
        self.prune_locked();
        Ok(launch)
    }

    /// Removes the oldest launches that are over the caps, unless they are in use.
    pub fn prune(&self) {
        if let Ok(_guard) = self.guard() {
            self.prune_locked();
        }
    }

    fn create(&self, time: u64) -> io::Result<PathBuf> {
        let name = format!("{}-{time:x}", self.label);
        let folder = self.root.join(&name);
        fs::create_dir_all(folder.join(SETUP))?;
        fs::write(folder.join(SETUP).join("command"), &self.command)?;
        if self.rank.number.is_some() {
            fs::write(folder.join(SETUP).join("job"), &self.rank.job)?;
            self.claim(&folder)?;
        }
        // Made aside and moved, so that there is always a `last`.
        let link = self.root.join(format!(".{name}"));
        #[cfg(unix)]
        std::os::unix::fs::symlink(&name, &link)
            .and_then(|()| fs::rename(&link, self.root.join("last")))
            .ok();
        Ok(folder)
    }

    fn claim(&self, folder: &Path) -> io::Result<File> {
        File::create_new(folder.join(SETUP).join(self.rank.mark()))
    }

    fn prune_locked(&self) {
        let mut bytes = 0;
        for (newer, (_, folder)) in self.launches().iter().enumerate() {
            bytes += size_of(folder);
            if newer > 0 && (newer >= KEPT_LAUNCHES || bytes > KEPT_BYTES) && !is_in_use(folder) {
                fs::remove_dir_all(folder).ok();
            }
        }
        let dangling = entries(&self.root).filter(|it| it.is_symlink() && !it.exists());
        dangling.for_each(|it| _ = fs::remove_file(it));
    }

    /// Newest first, each with the time in its name.
    fn launches(&self) -> Vec<(u64, PathBuf)> {
        let folders = entries(&self.root).filter(|it| it.is_dir() && !it.is_symlink());
        let timed = folders.filter_map(|it| {
            let (_, digits) = it.file_name()?.to_str()?.rsplit_once('-')?;
            let digits = digits.split('.').next()?;
            let time = u64::from_str_radix(digits, 16).ok()?;
            (digits.len() >= 8).then_some((time, it))
        });
        timed.sorted().rev().collect()
    }

    /// Keeps other processes from pruning. Some file systems have no locks.
    fn guard(&self) -> io::Result<File> {
        let file = lock_file(&self.root)?;
        file.lock().ok();
        Ok(file)
    }
}

impl Launch {
    fn hold(folder: PathBuf) -> io::Result<Self> {
        let _lock = lock_file(&folder.join(SETUP))?;
        _lock.lock_shared().ok();
        Ok(Self { folder, _lock })
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.flatten().map(|it| it.path())
}

fn size_of(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten();
    files.flat_map(|it| it.metadata()).map(|it| it.len()).sum()
}

/// A later launch holds one that has ended, to be compared with it.
pub fn is_running(folder: &Path) -> bool {
    let is_end = |it: PathBuf| it.file_prefix().is_some_and(|it| it == "ended");
    !entries(&folder.join(SETUP)).any(is_end) && is_in_use(folder)
}

fn is_in_use(folder: &Path) -> bool {
    lock_file(&folder.join(SETUP)).is_ok_and(|it| is_held(it.try_lock()))
}

fn lock_file(folder: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(folder.join(".lock"))
}

fn note(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(SETUP).join(name)).unwrap_or_default()
}
