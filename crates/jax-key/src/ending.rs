//! How a lookup ended, whether a log or a capture says so.

use serde::Deserialize;
use whymiss_ingest::failure::Failure::{self, *};
use whymiss_model::CacheUse;
use whymiss_report::Outcome;

#[derive(Clone, Default, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub reason: Option<Reason>,
    /// Such as the text of an exception.
    pub detail: Option<String>,
    pub compile_seconds: Option<f64>,
    /// Why the job's own cache would not have had the entry, where `--twice` lent it one.
    pub lent: Option<Reason>,
    /// The cache directory that a log shows open.
    #[serde(skip)]
    pub directory: Option<String>,
}

/// Each has a cause that describes it. The names are those of a capture's `outcome.json`.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    TooQuick,
    TooSmall,
    TooLarge,
    HostCallbacks,
    #[serde(rename = "not-process-0")]
    NotProcessZero,
    NoDirectory,
    DirectoryTooLate,
    CannotOpen,
    CacheDisabled,
    PlatformUnsupported,
    /// The cache was off or the platform unsupported; a log does not say which.
    NotConsulted,
    NoKey,
    Evicted,
    /// `jax_compilation_cache_check_contents` ignored the entry.
    Checking,
    Inconsistent,
    FoundNotUsed,
    WriteUnseen,
    OtherPgleKey,
    Written,
    LoadFailed,
    WriteFailed,
    /// From a newer capture script.
    #[serde(other)]
    Unknown,
}

impl Ending {
    /// The recorded reason, or else the one that follows from the outcome. `None` for a hit.
    pub fn why(&self) -> Option<Reason> {
        let recorded = self.reason.filter(|it| *it != Reason::Unknown);
        Some(match (recorded, self.outcome) {
            (Some(Reason::NoDirectory), _) if self.detail.is_some() => Reason::DirectoryTooLate,
            (Some(reason), _) => reason,
            (None, Outcome::Hit | Outcome::Unknown) => return None,
            (None, Outcome::Miss) => Reason::Written,
            (None, Outcome::NotWritten) => Reason::NoKey,
            (None, Outcome::LoadFailed) if fails_to_open(self.error()) => Reason::CannotOpen,
            (None, Outcome::LoadFailed) => Reason::LoadFailed,
            (None, Outcome::WriteFailed) => Reason::WriteFailed,
        })
    }

    pub fn cache_use(&self) -> Option<CacheUse> {
        use Reason::*;
        Some(match self.why() {
            None if self.outcome == Outcome::Unknown => return None,
            None | Some(Written) if self.lent.is_some() => CacheUse::Lent,
            Some(TooQuick | TooSmall) => CacheUse::Declined,
            Some(
                NoDirectory | DirectoryTooLate | CannotOpen | CacheDisabled | PlatformUnsupported
                | NotConsulted,
            ) => CacheUse::Absent,
            _ => CacheUse::Present,
        })
    }

    pub fn error(&self) -> &str {
        self.detail.as_deref().unwrap_or_default()
    }
}

/// Whether an error on reading came from opening the cache, before any entry was touched.
pub fn fails_to_open(error: &str) -> bool {
    let mut digits = error.split(|c: char| !c.is_ascii_hexdigit());
    let endings = ["-cache'", "-atime", ".lockfile"];
    let names_file = digits.any(|it| it.len() == 64) || endings.iter().any(|it| error.contains(it));
    match Failure::of(error) {
        Some(NoFilelock | NoBucketPackage) => true,
        Some(NotADirectory | NoPermission) => !names_file,
        _ => false,
    }
}
