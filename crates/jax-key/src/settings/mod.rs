//! JAX's options, release by release: what values they take, and which cache each one affects.
//!
//! Values are text: `true` and `false`, numbers, and the names of choices.

mod effect;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

pub use self::effect::Effect;
use whymiss_release::Release;

use crate::rules::{Rules, published, span};

/// By name, each option as it has been through the releases.
static OPTIONS: LazyLock<BTreeMap<&str, Vec<JaxOption>>> = LazyLock::new(|| {
    let mut options = BTreeMap::<_, Vec<_>>::new();
    for option in include_str!("options.tsv").lines().filter_map(parse) {
        options.entry(option.name).or_default().push(option);
    }
    options
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JaxOption {
    pub name: &'static str,
    /// `None` where Python has `None`.
    pub default: Option<&'static str>,
    /// Empty unless it is of [`Kind::Choice`].
    pub choices: Vec<&'static str>,
    pub kind: Kind,
    marks: &'static str,
    releases: RangeInclusive<Release>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Integer,
    Float,
    Text,
    Choice,
}

/// The option in this release. The nearest release in the table replaces an unknown one.
pub fn find(name: &str, release: Release) -> Option<JaxOption> {
    let release = Rules::of(release).release;
    let mut forms = OPTIONS.get(name)?.iter();
    forms.find(|it| it.releases.contains(&release)).cloned()
}

/// In the order of their names.
pub fn all(release: Release) -> impl Iterator<Item = JaxOption> {
    OPTIONS.keys().filter_map(move |name| find(name, release))
}

/// The option as the last release that had it.
pub fn newest(name: &str) -> Option<JaxOption> {
    OPTIONS.get(name)?.last().cloned()
}

/// Whether any release has this option.
pub fn exists(name: &str) -> bool {
    OPTIONS.contains_key(name)
}

/// Every release in the table, oldest first.
pub fn releases() -> impl DoubleEndedIterator<Item = Release> {
    published().iter().copied()
}

/// What each position of the trace context holds: an option, or a context manager.
pub fn trace_context(release: Release) -> Vec<&'static str> {
    let release = Rules::of(release).release;
    let names = include_str!("trace_contexts.tsv").lines().find_map(|row| {
        let mut cells = row.split('\t');
        span(&mut cells)?.contains(&release).then(|| cells.next())?
    });
    names.unwrap_or_default().split(' ').collect()
}

impl JaxOption {
    /// The environment variable that sets it, if it reads one.
    pub fn variable(&self) -> Option<String> {
        self.marks.contains('v').then(|| self.name.to_uppercase())
    }

    /// The value that JAX would take from a variable with this text; `None` if JAX would raise.
    pub fn normalise(&self, text: &str) -> Option<String> {
        // Python's `int` and `float` allow spaces around a number and underscores inside it.
        let number = || text.trim().replace('_', "");
        match self.kind {
            Kind::Bool => match text.to_lowercase().as_str() {
                "y" | "yes" | "t" | "true" | "on" | "1" => Some("true".into()),
                "n" | "no" | "f" | "false" | "off" | "0" => Some("false".into()),
                _ => None,
            },
            Kind::Integer => Some(number().parse::<i128>().ok()?.to_string()),
            Kind::Float => Some(format!("{:?}", number().parse::<f64>().ok()?)),
            Kind::Choice => self.choices.contains(&text).then(|| text.to_owned()),
            Kind::Text => Some(text.to_owned()),
        }
    }

    pub fn effect(&self) -> Effect {
        Effect::of(self.name, self.marks)
    }
}

/// `None` for a line of the heading.
fn parse(row: &'static str) -> Option<JaxOption> {
    let mut cells = row.split('\t');
    Some(JaxOption {
        name: cells.next()?,
        releases: span(&mut cells)?,
        kind: match cells.next()? {
            "b" => Kind::Bool,
            "i" => Kind::Integer,
            "f" => Kind::Float,
            "e" | "c" => Kind::Choice,
            _ => Kind::Text,
        },
        marks: cells.next()?,
        choices: cells.next()?.split_whitespace().collect(),
        default: cells.next(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn option(name: &str, release: &str) -> JaxOption {
        find(name, release.parse().unwrap()).unwrap()
    }

    #[test]
    fn options_come_and_go_and_defaults_change() {
        assert_eq!(
            find("jax_explain_cache_misses", Release::new(0, 4, 23)),
            None
        );
        let default = |release| option("jax_threefry_partitionable", release).default;
        assert_eq!(default("0.4.38"), Some("false"));
        assert_eq!(default("0.5.0"), Some("true"));
        assert_eq!(default("0.99.0"), Some("true"));
        assert_eq!(option("jax_compilation_cache_dir", "0.6.0").default, None);
        assert_eq!(option("jax_dump_ir_to", "0.6.0").default, Some(""));
        assert_eq!(all(Release::new(0, 6, 0)).count(), 103);
        assert!(!exists("jax_enable") && !exists(""));
    }

    #[test]
    fn values_are_parsed_as_jax_parses_them() {
        for (name, text, value) in [
            ("jax_enable_x64", "Yes", Some("true")),
            ("jax_enable_x64", "0", Some("false")),
            ("jax_enable_x64", "", None),
            ("jax_xla_profile_version", " 1_000", Some("1000")),
            ("jax_xla_profile_version", "1.0", None),
            (
                "jax_persistent_cache_min_compile_time_secs",
                "1",
                Some("1.0"),
            ),
            ("jax_optimization_level", "O1", Some("O1")),
            ("jax_optimization_level", "o1", None),
        ] {
            assert_eq!(option(name, "0.6.0").normalise(text).as_deref(), value);
        }
    }

    #[test]
    fn every_default_is_in_normal_form() {
        for option in releases().flat_map(all) {
            if let Some(default) = option.default {
                assert_eq!(
                    option.normalise(default).as_deref(),
                    Some(default),
                    "{option:?}"
                );
            }
        }
    }

    #[test]
    fn not_every_option_reads_a_variable() {
        let variable = |name| option(name, "0.6.0").variable();
        assert_eq!(
            variable("jax_enable_x64").as_deref(),
            Some("JAX_ENABLE_X64")
        );
        assert_eq!(variable("jax_cuda_visible_devices"), None);
    }

    #[test]
    fn positions_move_between_releases() {
        for (release, position) in [("0.4.30", 3), ("0.4.38", 7), ("0.6.0", 6), ("0.8.2", 27)] {
            let names = trace_context(release.parse().unwrap());
            assert_eq!(names[position], "jax_numpy_rank_promotion");
        }
    }

    #[test]
    fn the_directory_is_hashed_in_some_releases_only() {
        let entry = |release| {
            let effect = option("jax_compilation_cache_dir", release).effect();
            effect.key.map(|key| key.entry)
        };
        assert_eq!(entry("0.4.35"), None);
        assert_eq!(entry("0.4.36"), Some("compile_options"));
        assert_eq!(entry("0.10.2"), Some("compile_options"));
        assert_eq!(entry("0.11.0"), None);
    }

    #[test]
    fn an_effect_reads_as_a_phrase() {
        let phrase = |name| option(name, "0.12.1").effect().to_string();
        assert_eq!(
            phrase("jax_enable_x64"),
            "the tracing cache; can change the persistent key (computation)"
        );
        assert_eq!(
            phrase("jax_disable_most_optimizations"),
            "the persistent key (compile_options)"
        );
        assert_eq!(
            phrase("jax_persistent_cache_min_entry_size_bytes"),
            "whether an entry is written or read"
        );
        assert_eq!(phrase("jax_log_compiles"), "none known");
    }
}
