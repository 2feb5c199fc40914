//! What a lookup's ending means and what to do about it, whether a log or a capture tells of it.

use whymiss_release::Release;
use whymiss_report::{Finding, Outcome};

use super::files::record::Ending;
use super::rules::{Rule, Rules};
use crate::explain::causes::{Cause, FindingExt, outcomes as cause};

/// From here a store leaves an existing file alone, even a damaged one.
const KEEPS_DAMAGED_ENTRIES: Release = Release::new(0, 4, 30);
/// From here a directory takes effect whenever it is set.
const OPENS_LATE: Release = Release::new(0, 5, 1);
/// From here the CPU back end caches without a flag.
const CACHES_ON_CPU: Release = Release::new(0, 4, 26);

/// The detail of a lookup that came before its directory was set, which later lookups did use.
pub(super) const COMPILED_BEFORE_SET: &str = "compiled before the directory was set";

macro_rules! reasons {
    ($($(#[$note:meta])* $variant:ident $name:literal,)*) => {
        /// Why a lookup ended as it did. The names are those of a capture's `outcome.json`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Reason {
            $($(#[$note])* $variant,)*
        }

        impl Reason {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            fn named(name: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|reason| reason.name() == name)
            }
        }
    };
}

reasons! {
    TooQuick "too-quick",
    TooSmall "too-small",
    TooLarge "too-large",
    HostCallbacks "host-callbacks",
    NotProcessZero "not-process-0",
    NoDirectory "no-directory",
    DirectoryTooLate "directory-too-late",
    CannotOpen "cannot-open",
    CacheDisabled "cache-disabled",
    PlatformUnsupported "platform-unsupported",
    /// The cache was off or the platform unsupported; a log does not say which.
    NotConsulted "not-consulted",
    NoKey "no-key",
    Evicted "evicted",
    /// `jax_compilation_cache_check_contents` ignored the entry.
    Checking "checking",
    Inconsistent "inconsistent",
    FoundNotUsed "found-not-used",
    WriteUnseen "write-unseen",
    OtherPgleKey "other-pgle-key",
}

/// `release` is that of JAX, if it is known.
pub(super) fn finding(
    ending: &Ending,
    module: Option<&str>,
    release: Option<Release>,
) -> Option<Finding> {
    let detail = ending.detail.as_deref();
    let reason = match ending.reason.as_deref().and_then(Reason::named) {
        Some(Reason::NoDirectory) if detail.is_some() => Some(Reason::DirectoryTooLate),
        None if ending.outcome == Outcome::LoadFailed && detail.is_some_and(fails_to_open) => {
            Some(Reason::CannotOpen)
        }
        reason => reason,
    };
    let finding = match (reason, ending.outcome) {
        (Some(reason), _) => for_reason(reason, detail.unwrap_or_default(), release),
        (None, Outcome::Hit | Outcome::Unknown) => return None,
        (None, Outcome::Miss) => {
            cause::ENTRY_WRITTEN.finding("No entry had the key, so JAX compiled and wrote one.")
        }
        (None, Outcome::NotWritten) => for_reason(Reason::NoKey, "", release),
        (None, Outcome::LoadFailed) => load_failed(detail.unwrap_or_default(), release),
        (None, Outcome::WriteFailed) => write_failed(detail.unwrap_or_default()),
    };
    Some(match detail {
        Some(detail) => finding.value(module.unwrap_or("detail"), detail),
        None => finding,
    })
}

/// Whether an error on reading came from opening the cache, before any entry was touched.
pub(super) fn fails_to_open(error: &str) -> bool {
    let names_entry =
        error.contains("-cache'") || error.contains("-atime") || error.contains(".lockfile");
    let of_directory = ["FileExistsError", "NotADirectoryError", "PermissionError"];
    error.contains("Please install")
        || (of_directory.iter().any(|it| error.starts_with(it))
            && !names_entry
            && !has_digest(error))
}

fn has_digest(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_hexdigit())
        .any(|digits| digits.len() == 64)
}

fn for_reason(reason: Reason, detail: &str, release: Option<Release>) -> Finding {
    let (cause, summary): (&Cause, &str) = match reason {
        Reason::TooQuick => (
            &cause::TOO_QUICK,
            "Not written: the compile was quicker than jax_persistent_cache_min_compile_time_secs.",
        ),
        Reason::TooSmall => (
            &cause::TOO_SMALL,
            "Not written: the entry is smaller than jax_persistent_cache_min_entry_size_bytes.",
        ),
        Reason::TooLarge => (
            &cause::TOO_LARGE,
            "Not written: the entry alone is larger than jax_compilation_cache_max_size.",
        ),
        Reason::HostCallbacks => (
            &cause::HOST_CALLBACKS,
            "Not written: the program has a host callback, such as jax.debug.print.",
        ),
        Reason::NotProcessZero => (
            &cause::NOT_PROCESS_ZERO,
            "Not written: only process 0 writes to the cache, and another process missed.",
        ),
        Reason::NoDirectory => (
            &cause::NO_DIRECTORY,
            "Neither read nor written: JAX has no cache directory.",
        ),
        Reason::DirectoryTooLate => (
            &cause::DIRECTORY_TOO_LATE,
            "Neither read nor written: the cache directory was set too late, after the first compile.",
        ),
        Reason::CannotOpen => (
            &cause::CANNOT_OPEN,
            "Neither read nor written: the cache could not be opened, and JAX does not try again.",
        ),
        Reason::CacheDisabled => (
            &cause::CACHE_DISABLED,
            "Neither read nor written: jax_enable_compilation_cache is off.",
        ),
        Reason::PlatformUnsupported => (
            &cause::PLATFORM_UNSUPPORTED,
            "Neither read nor written: this release does not cache for this back end.",
        ),
        Reason::NotConsulted => (
            &cause::CACHE_NOT_CONSULTED,
            "JAX compiled without looking in the persistent cache: it is disabled, or does not \
             serve this back end.",
        ),
        Reason::NoKey => (
            &cause::NO_KEY,
            "Neither read nor written: JAX could not compute a key.",
        ),
        Reason::Evicted => (
            &cause::ENTRY_WAS_EVICTED,
            "The entry was in the cache, and was evicted before this lookup.",
        ),
        Reason::Checking => (
            &cause::CONTENTS_CHECKED,
            "The entry was there, but jax_compilation_cache_check_contents made JAX compile again.",
        ),
        Reason::Inconsistent => (
            &cause::ENTRY_INCONSISTENT,
            "jax_compilation_cache_check_contents found that a fresh compile differs from the \
             entry with its key.",
        ),
        Reason::FoundNotUsed => (
            &cause::FOUND_NOT_USED,
            "The entry's file was there, yet JAX compiled, and the log shows no error.",
        ),
        Reason::WriteUnseen => (
            &cause::WRITE_UNSEEN,
            "JAX found no entry and compiled. The log does not show whether it wrote one.",
        ),
        Reason::OtherPgleKey => (
            &cause::PGLE_KEYS,
            "With PGLE, JAX computes two keys for a compile, and used the other one.",
        ),
    };
    let finding = cause.finding(summary);
    match (reason, further_advice(reason, detail, release)) {
        (Reason::CannotOpen, _) => finding.advice(advice_on_opening(detail).unwrap_or(cause.fix)),
        (_, Some(more)) => finding.advice(format!("{} {more}", cause.fix)),
        (_, None) => finding,
    }
}

/// What the release adds to the catalogue's fix.
fn further_advice(reason: Reason, detail: &str, release: Option<Release>) -> Option<String> {
    let may_precede = |bound| release.is_none_or(|release| release < bound);
    Some(match reason {
        Reason::HostCallbacks => {
            let fixed = Rules::all()
                .find(|rules| !rules.has(Rule::RefusesHostCallbacks))?
                .release;
            format!("Or upgrade to JAX {fixed} or later, which writes such programs.")
        }
        Reason::NoDirectory if may_precede(OPENS_LATE) => format!(
            "If the program does set it, that comes too late: before {OPENS_LATE} it must precede \
             the first compile, even one made by an import."
        ),
        Reason::DirectoryTooLate if may_precede(OPENS_LATE) && detail != COMPILED_BEFORE_SET => {
            format!(
                "Before {OPENS_LATE} the cache stays off for the rest of the process, unless \
             compilation_cache.reset_cache() is called."
            )
        }
        Reason::PlatformUnsupported | Reason::NotConsulted if may_precede(CACHES_ON_CPU) => {
            format!("On CPU, use JAX {CACHES_ON_CPU} or later.")
        }
        _ => return None,
    })
}

fn advice_on_opening(error: &str) -> Option<&'static str> {
    Some(if error.contains("filelock") {
        "Run pip install filelock, which jax_compilation_cache_max_size needs, or unset that limit."
    } else if error.contains("etils") {
        "Run pip install 'etils[epath]', which a directory that is not local needs."
    } else if error.starts_with("FileExistsError") {
        "The path is a file. Give jax_compilation_cache_dir a directory."
    } else {
        return None;
    })
}

fn load_failed(error: &str, release: Option<Release>) -> Finding {
    let finding = cause::LOAD_FAILED.finding(format!(
        "Reading the entry failed{}, so JAX compiled again.",
        with_type(error)
    ));
    let is_damaged = ["ZstdError", "zlib", "error: Error -", "EOFError"]
        .iter()
        .any(|sign| error.contains(sign));
    let advice = if error.contains("Timeout") {
        "The cache's lock was not free in time. Unset jax_compilation_cache_max_size, which takes \
         the lock, or share the directory among fewer processes."
    } else if ["PermissionError", "OSError", "Forbidden"]
        .iter()
        .any(|sign| error.contains(sign))
    {
        "Give this process the right to read the entry. With jax_compilation_cache_max_size set, \
         a read also writes an -atime file."
    } else if release.is_some_and(|release| release < KEEPS_DAMAGED_ENTRIES) {
        "This release writes the entry anew, so the next run should hit. If it fails again, the \
         executable cannot be loaded on this back end."
    } else if is_damaged {
        "The file is damaged, as when a job is killed while writing or two write at once. Delete it: \
         from 0.4.30 JAX logs \"Writing\" but never replaces an existing file."
    } else {
        return finding;
    };
    finding.advice(advice)
}

fn write_failed(error: &str) -> Finding {
    let finding = cause::WRITE_FAILED.finding(format!(
        "Writing the entry failed{}, so the next run will compile again.",
        with_type(error)
    ));
    if error.contains("-atime") {
        finding.advice(
            "An entry has lost its -atime file, which eviction needs. Delete entries that have \
             none, or unset jax_compilation_cache_max_size.",
        )
    } else if error.contains("UNIMPLEMENTED") || error.contains("erializ") {
        finding
            .advice("The back end cannot serialize this executable. Try a newer jaxlib or plugin.")
    } else {
        finding
    }
}

/// " with OSError" for `OSError: [Errno 28] ...`.
fn with_type(error: &str) -> String {
    let name = error
        .split_once(':')
        .map(|(name, _)| name)
        .filter(|name| !name.contains(' '));
    name.map(|name| format!(" with {name}")).unwrap_or_default()
}
