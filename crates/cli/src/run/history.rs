//! The `.whymiss` folder: one folder for each of the last launches, under a name that is never reused.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use walkdir::WalkDir;

use super::SETUP;
use super::rank::Rank;

pub const FOLDER: &str = ".whymiss";
const KEPT_LAUNCHES: usize = 16;
const KEPT_BYTES: u64 = 256 << 20;
/// A miss takes two launches to show, and its cure two more.
const COMPARED_LAUNCHES: usize = 3;
const COMPARED_BYTES: u64 = 16 << 20;
/// A rank that starts this much later than the first, which has ended since, is of another launch.
const JOINING_MILLISECONDS: u64 = 60_000;

pub struct History {
    root: PathBuf,
    /// The first part of its launches' names.
    label: String,
    /// A digest of all that must be equal for two launches to be compared.
    command: String,
    rank: Option<Rank>,
}

/// A launch's folder, which is not pruned while this lives.
pub struct Launch {
    pub folder: PathBuf,
    _lock: File,
}

impl History {
    pub fn open(root: &Path, label: &str, command: &str, rank: Option<&Rank>) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        #[cfg(unix)]
        fs::set_permissions(root, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        fs::write(root.join(".gitignore"), "*\n")?;
        Ok(Self {
            root: root.to_owned(),
            label: label.to_owned(),
            command: command.to_owned(),
            rank: rank.cloned(),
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
        let mut latest = Vec::from_iter(
            own.enumerate()
                .take_while(fits)
                .flat_map(|it| Launch::hold(it.1)),
        );
        latest.reverse();
        latest
    }

    pub fn end_mark(&self, folder: &Path) -> PathBuf {
        folder
            .join(SETUP)
            .join(format!("ended{}", Rank::mark(self.rank.as_ref())))
    }

    /// A new folder, or the one that the other ranks of this launch have begun.
    pub fn begin(&self) -> io::Result<Launch> {
        let _guard = self.guard()?;
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis() as u64;
        let launches = self.launches();
        let joined = launches.iter().rev().find(|(time, folder)| {
            let is_current = now.saturating_sub(*time) < JOINING_MILLISECONDS || is_in_use(folder);
            let is_ours = |rank: &Rank| {
                note(folder, "job") == rank.job && note(folder, "command") == self.command
            };
            self.rank.as_ref().is_some_and(is_ours) && is_current && self.claim(folder).is_ok()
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
        if let Some(rank) = &self.rank {
            fs::write(folder.join(SETUP).join("job"), &rank.job)?;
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
        File::create_new(folder.join(SETUP).join(Rank::mark(self.rank.as_ref())))
    }

    fn prune_locked(&self) {
        let mut bytes = 0;
        for (newer, (_, folder)) in self.launches().iter().enumerate() {
            bytes += size_of(folder);
            if newer > 0 && (newer >= KEPT_LAUNCHES || bytes > KEPT_BYTES) && !is_in_use(folder) {
                fs::remove_dir_all(folder).ok();
            }
        }
        let entries = fs::read_dir(&self.root)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        entries
            .filter(|it| it.is_symlink() && !it.exists())
            .for_each(|it| _ = fs::remove_file(it));
    }

    /// Newest first, each with the time in its name.
    fn launches(&self) -> Vec<(u64, PathBuf)> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let folders = entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let timed = folders.filter_map(|it| {
            let name = it.file_name().into_string().ok()?;
            let digits = name
                .rsplit_once('-')?
                .1
                .split('.')
                .next()
                .filter(|it| it.len() >= 8)?;
            Some((u64::from_str_radix(digits, 16).ok()?, it.path()))
        });
        let mut launches: Vec<_> = timed.collect();
        launches.sort_by(|a, b| b.cmp(a));
        launches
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

fn size_of(folder: &Path) -> u64 {
    WalkDir::new(folder)
        .into_iter()
        .flatten()
        .flat_map(|it| it.metadata())
        .map(|it| it.len())
        .sum()
}

/// A later launch holds one that has ended, to be compared with it.
pub fn is_running(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder.join(SETUP)) else {
        return false;
    };
    let has_ended = entries
        .flatten()
        .any(|it| it.file_name().as_encoded_bytes().starts_with(b"ended"));
    !has_ended && is_in_use(folder)
}

fn is_in_use(folder: &Path) -> bool {
    let lock = lock_file(&folder.join(SETUP));
    lock.is_ok_and(|it| matches!(it.try_lock(), Err(fs::TryLockError::WouldBlock)))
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
