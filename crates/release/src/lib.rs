//! Release numbers of Python packages, and how a table's releases cover them.

pub mod jax;
mod span;

pub use span::{Span, since};

use std::fmt;
use std::str::FromStr;

use whymiss_limits::VERSION_LENGTH;

/// A release number such as `0.6.1` or `0.9.0.1`.
///
/// A nightly build counts as the release that it leads to, as it does in JAX's own version checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release([u16; 4]);

impl Release {
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self([major, minor, patch, 0])
    }

    /// The release among `known`, oldest first, whose table serves this one.
    ///
    /// Returns `None` only if `known` is empty.
    pub fn served_by(self, known: &[Release]) -> Option<(Release, Coverage)> {
        let not_newer = known.partition_point(|release| *release <= self);
        let Some(&nearest) = known[..not_newer].last() else {
            return known.first().map(|&oldest| (oldest, Coverage::Older));
        };
        let coverage = if nearest == self {
            Coverage::Exact
        } else if not_newer == known.len() {
            Coverage::Newer
        } else {
            Coverage::Between
        };
        Some((nearest, coverage))
    }
}

/// How well a table covers the release that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Exact,
    /// Never published, so the release before it is used.
    Between,
    /// Newer than the table, so the newest release is used.
    Newer,
    /// Older than the table, so the oldest release is used.
    Older,
}

/// A version string as a package reports it: a [`Release`], perhaps with a suffix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    text: String,
    release: Release,
    prerelease: bool,
}

impl Version {
    pub fn release(&self) -> Release {
        self.release
    }

    /// Whether this is a nightly or a candidate, which has only some of its release's changes.
    pub fn is_prerelease(&self) -> bool {
        self.prerelease
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidVersion(String);

impl FromStr for Version {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, InvalidVersion> {
        // Every lookup gets a copy of the text.
        VERSION_LENGTH
            .check(text.len())
            .map_err(|over| InvalidVersion(format!("the version is {over}")))?;
        let invalid = || {
            InvalidVersion(format!(
                "{text:?} is not a version such as 0.6.1 or 0.6.1.dev20250422"
            ))
        };
        let end = text
            .find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len());
        let (digits, suffix) = text.split_at(end);
        let parts: Vec<&str> = digits.trim_end_matches('.').split('.').collect();
        if !(2..=4).contains(&parts.len()) || suffix.contains(char::is_whitespace) {
            return Err(invalid());
        }
        let mut numbers = [0; 4];
        for (number, part) in numbers.iter_mut().zip(parts) {
            *number = part.parse().map_err(|_| invalid())?;
        }
        Ok(Self {
            text: text.to_owned(),
            release: Release(numbers),
            prerelease: ["dev", "rc", "a", "b"]
                .iter()
                .any(|mark| suffix.starts_with(mark)),
        })
    }
}

impl FromStr for Release {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, InvalidVersion> {
        text.parse().map(|version: Version| version.release)
    }
}

impl From<Release> for Version {
    fn from(release: Release) -> Self {
        Self {
            text: release.to_string(),
            release,
            prerelease: false,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [major, minor, patch, 0] => write!(f, "{major}.{minor}.{patch}"),
            [major, minor, patch, fix] => write!(f, "{major}.{minor}.{patch}.{fix}"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn release(text: &str) -> Release {
        text.parse().unwrap()
    }

    #[test]
    fn releases_sort_by_number() {
        let texts = ["0.4.38", "0.9.0", "0.9.0.1", "0.9.1", "0.10.0"];
        assert!(texts.map(release).is_sorted());
        assert_eq!(texts.map(|text| release(text).to_string()), texts);
    }

    #[test]
    fn a_nightly_counts_as_the_release_that_it_leads_to() {
        let nightly: Version = "0.6.1.dev20250422+abc".parse().unwrap();
        assert_eq!(nightly.release(), Release::new(0, 6, 1));
        assert!(nightly.is_prerelease());
        assert!(!"0.4.23+cuda12".parse::<Version>().unwrap().is_prerelease());
    }

    #[test]
    fn other_text_is_no_version() {
        for text in ["", "latest", "6", "0..1", "0.6.0 or so", "1.2.3.4.5"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }

    #[test]
    fn an_endless_suffix_is_refused() {
        let refusal = format!("0.6.1+{}", "a".repeat(300)).parse::<Version>();
        assert!(refusal.unwrap_err().to_string().contains("version length"));
    }

    #[test]
    fn the_nearest_earlier_release_stands_in() {
        let known = ["0.4.36", "0.4.38"].map(release);
        for (asked, served, coverage) in [
            ("0.4.1", "0.4.36", Coverage::Older),
            ("0.4.37", "0.4.36", Coverage::Between),
            ("0.4.38", "0.4.38", Coverage::Exact),
            ("0.13.0", "0.4.38", Coverage::Newer),
        ] {
            let expected = Some((release(served), coverage));
            assert_eq!(release(asked).served_by(&known), expected);
        }
    }
}
