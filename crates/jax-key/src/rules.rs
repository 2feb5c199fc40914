//! What each release puts in its key. All of it comes from `rules.txt`, which is generated.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use itertools::Itertools;
use whymiss_release::{Coverage, Release};

/// A behaviour that only some releases have. It is displayed as the table spells it.
#[derive(Clone, Copy, derive_more::Display)]
#[display(rename_all = "kebab-case")]
pub enum Rule {
    /// `jax_use_original_compilation_cache_key_generation` selects the field-by-field form.
    HasOriginalForm,
    ReadsLibtpuArgs,
    SortsFlags,
    /// Flags are grouped by name and the groups sorted, so that repeats keep their order.
    /// `-x`, `--x` and `--nox` are one name, for the list of exclusions too.
    GroupsFlags,
    /// On GPU the device assignment is replaced by uninitialised memory.
    ScramblesGpuAssignment,
    /// On GPU the device assignment is replaced by 0, 1, 2, ...
    ReplacesGpuAssignment,
    /// So is it on CPU.
    ReplacesCpuAssignment,
    CanRemovePartitioner,
    DropsExcludedOverrides,
    /// With no topology description, the device kinds are hashed.
    FallsBackOnKinds,
    /// The back end's strings follow those kinds.
    FallbackHasBackend,
    HashesRuntimeType,
    HashesFingerprint,
    StripsMosaic,
    DropsMosaicLocations,
    /// With Python's own zstd, entries are written with it, yet the key says `zlib`.
    HashesZlibForStdlibZstd,
    HashesZstandardForStdlibZstd,
}

impl Rule {
    /// The first release that has it.
    pub fn since(self) -> Option<Release> {
        first_with("rule", &self.to_string())
    }
}

/// The rules of one release of `jax`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    /// The published release whose rules these are.
    pub release: Release,
    pub coverage: Coverage,
}

impl Rules {
    pub fn of(jax: Release) -> Self {
        let served = jax.served_by(published());
        let (release, coverage) = served.unwrap_or((jax, Coverage::Exact));
        Self { release, coverage }
    }

    /// The rules of every published release, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        published().iter().map(|&release| Self::of(release))
    }

    pub fn newest() -> Self {
        Self::of(published()[published().len() - 1])
    }

    pub fn has(self, rule: Rule) -> bool {
        self.values("rule").contains(&*rule.to_string())
    }

    /// In hashing order. Only a release with [`Rule::HasOriginalForm`] has an original form.
    pub fn entries(self, original_form: bool) -> Vec<&'static str> {
        let lists = match original_form {
            true => self.values("original-entries"),
            false => self.values("entries"),
        };
        lists.flat_map(|list| list.split(',')).collect()
    }

    /// Flags, with their dashes, whose text is left out of the key.
    pub fn excluded_flags(self) -> impl Iterator<Item = &'static str> {
        self.values("excluded")
    }

    pub fn excludes(self, flag_name: &str) -> bool {
        self.excluded_flags().contains(flag_name)
    }

    /// `DebugOptions` fields that are blanked before hashing.
    pub fn cleared_fields(self) -> impl Iterator<Item = &'static str> {
        self.values("cleared")
    }

    pub fn clears(self, field: &str) -> bool {
        self.cleared_fields().contains(field)
    }

    fn values(self, kind: &'static str) -> impl Iterator<Item = &'static str> {
        let holds = move |row: &&Row| row.kind == kind && row.releases.contains(&self.release);
        ROWS.iter().filter(holds).map(|row| row.value)
    }
}

/// The first release that excludes a flag, if any does.
pub fn excluded_since(flag_name: &str) -> Option<Release> {
    first_with("excluded", flag_name)
}

/// The first release that clears a field, if any does.
pub fn cleared_since(field: &str) -> Option<Release> {
    first_with("cleared", field)
}

/// Whether the key has this field, in a few words.
pub fn hashing(field: &str) -> String {
    match cleared_since(field) {
        None => "hashed".into(),
        Some(_) if is_never_hashed(field) => "not hashed".into(),
        Some(release) => format!("hashed only before {release}"),
    }
}

pub fn is_never_hashed(field: &str) -> bool {
    Rules::all().all(|rules| rules.clears(field))
}

/// Every published release, oldest first.
pub fn published() -> &'static [Release] {
    static RELEASES: LazyLock<Vec<Release>> = LazyLock::new(|| {
        let lists = ROWS.iter().filter(|row| row.kind == "releases");
        let names = lists.flat_map(|row| row.value.split(' '));
        names.filter_map(|name| name.parse().ok()).collect()
    });
    &RELEASES
}

fn first_with(kind: &str, value: &str) -> Option<Release> {
    let row = ROWS.iter().find(|it| it.kind == kind && it.value == value);
    Some(*row?.releases.start())
}

struct Row {
    releases: RangeInclusive<Release>,
    kind: &'static str,
    value: &'static str,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut columns = line.splitn(4, ' ');
        Some(Row {
            releases: span(&mut columns)?,
            kind: columns.next()?,
            value: columns.next()?,
        })
    };
    include_str!("rules.txt").lines().filter_map(row).collect()
});

/// Reads the first and the last release of a table's row.
pub(crate) fn span<'a>(
    cells: &mut impl Iterator<Item = &'a str>,
) -> Option<RangeInclusive<Release>> {
    Some(cells.next()?.parse().ok()?..=cells.next()?.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_but_the_heading_is_a_row() {
        assert_eq!(ROWS.len(), include_str!("rules.txt").lines().count() - 1);
    }

    #[test]
    fn a_future_release_gets_the_newest_rules() {
        let rules = Rules::of(Release::new(9, 0, 0));
        assert_eq!(rules.coverage, Coverage::Newer);
        assert_eq!(rules.entries(false), Rules::newest().entries(false));
    }

    #[test]
    fn a_rule_ends_with_its_last_release() {
        let scrambles =
            |patch| Rules::of(Release::new(0, 4, patch)).has(Rule::ScramblesGpuAssignment);
        assert_eq!([25, 26, 27].map(scrambles), [false, true, false]);
    }
}
