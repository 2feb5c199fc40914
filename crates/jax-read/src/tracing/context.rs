//! Turns positions in the trace context into the names of options.

use whymiss_jax_key::settings::{self, Kind};
use whymiss_release::{Release, jax};

use super::record::{Change, Format};

/// The releases that could have printed some records, each with its trace context.
pub struct Candidates(Vec<(Release, Vec<&'static str>)>);

impl Candidates {
    /// Without a release, those that print this format and have options that take these values.
    pub fn of(format: Format, changes: &[&Change], release: Option<Release>) -> Self {
        let printers = match format {
            Format::Because => jax::TRACING_MISS_SAYS_BECAUSE,
            Format::Costing => jax::TRACING_MISS_HAS_COST,
            Format::Plain => jax::TRACING_MISS_IS_PLAIN,
        };
        let with_context = |release| (release, settings::trace_context(release));
        if let Some(release) = release.filter(|release| printers.contains(*release)) {
            return Self(vec![with_context(release)]);
        }
        let releases = settings::releases().filter(|release| printers.contains(*release));
        let (fitting, others): (Vec<_>, Vec<_>) = releases
            .map(with_context)
            .partition(|(release, names)| changes.iter().all(|it| fits(it, names, *release)));
        Self(if fitting.is_empty() { others } else { fitting })
    }

    /// The option that changed, if every candidate agrees. If not, its position, and the options
    /// that it may be, such as "jax_enable_x64 in 0.4.24 to 0.4.30".
    pub fn name(&self, change: &Change) -> (String, Vec<String>) {
        let Ok(position) = change.subject.parse::<usize>() else {
            return (change.subject.clone(), Vec::new());
        };
        let mut readings = Vec::new();
        for &(release, ref names) in &self.0 {
            let name = names.get(position).copied();
            let name = name.unwrap_or("a context that a library added");
            match readings.last_mut() {
                Some((known, _, last)) if *known == name => *last = release,
                _ => readings.push((name, release, release)),
            }
        }
        if let [(name, ..)] = readings[..] {
            return (name.to_owned(), Vec::new());
        }
        let phrase = |(name, first, last)| match first == last {
            true => format!("{name} in {first}"),
            false => format!("{name} in {first} to {last}"),
        };
        let path = format!("position {} of the trace context", change.subject);
        (path, readings.into_iter().map(phrase).collect())
    }
}

fn fits(change: &Change, names: &[&str], release: Release) -> bool {
    let Ok(position) = change.subject.parse::<usize>() else {
        return true;
    };
    let Some(name) = names.get(position) else {
        return false;
    };
    let option = settings::find(name, release);
    change.values.iter().flatten().all(|value| match &option {
        Some(option) if value == "None" => option.default.is_none(),
        Some(option) if option.kind == Kind::Bool => is_bool(value),
        Some(option) if option.kind == Kind::Text => !is_bool(value),
        // An enum may print as its number, or under its class's name.
        Some(option) => option.normalise(value).is_some() || !is_plain_word(value),
        None => value == "None" || !is_plain_word(value) || name.contains("check_"),
    })
}

fn is_bool(value: &str) -> bool {
    matches!(value, "True" | "False")
}

fn is_plain_word(value: &str) -> bool {
    let is_word = value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word && value.starts_with(char::is_alphabetic)
}
