//! Versions of packages, from pip, uv, conda and `jax.print_environment_info()`.

use whymiss_ingest::text::TriggerMatch;
use whymiss_release::Version;

use crate::statement::{begins_statement, last_of, starts_with_any};

/// Where one name begins another, the longer comes first.
const PACKAGES: &[&str] = &[
    "jaxlib",
    "jax_cuda12_plugin",
    "jax_cuda13_plugin",
    "jax",
    "libtpu_nightly",
    "libtpu",
    "python",
    "torch_xla",
    "torch",
    "zstandard",
];

/// `named` is the package that the line before gave without a version.
pub fn versions(text: &str, named: Option<&'static str>) -> Vec<(&'static str, String)> {
    let text = text.to_ascii_lowercase();
    if let (Some(package), Some(rest)) = (named, text.trim_start().strip_prefix("version")) {
        return Vec::from_iter(version(rest).map(|(it, _)| (package, it)));
    }
    let is_installation = text.contains("successfully installed ") || text.contains("pip install ");
    let spelled = text.replace('-', "_");
    let mut found = Vec::new();
    let mut read_up_to = 0;
    for (start, word) in crate::python::names(&spelled) {
        let Some(&package) = PACKAGES.iter().find(|&it| word.starts_with(it)) else {
            continue;
        };
        let lead = last_of(&text[..start]);
        let follows_another = read_up_to > 0 && start <= read_up_to + 2;
        let is_listed = || begins_statement(lead) && !lead.ends_with(['/', '\\', '.']);
        let tail = &text[start + package.len()..];
        let is_file_name = tail.starts_with('-');
        if start >= read_up_to
            && (is_installation || !is_file_name && (follows_another || is_listed()))
            && let Some((version, rest)) = version(tail)
        {
            read_up_to = text.len() - rest.len();
            found.push((package, version));
        }
    }
    found
}

/// The package of a line such as `Name: jax`.
pub fn named(text: &str) -> Option<&'static str> {
    let text = text.trim();
    let rest = text.strip_prefix("Name").or(text.strip_prefix("name"))?;
    let name = rest.trim_matches([':', '=', ' ', '"']).replace('-', "_");
    PACKAGES.iter().copied().find(|&package| package == name)
}

/// A quick test that is true wherever [`versions`] or [`named`] would find the package.
pub fn may_state(found: &TriggerMatch) -> bool {
    const FILLERS: &[&str] = &["lib", "nightly", "xla", "version", "v"];
    let mut rest = found.after_phrase;
    loop {
        rest = rest.trim_start_matches(|c| is_gap(c) || matches!(c, '_' | '.'));
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (word, after) = rest.split_at(letters);
        if !FILLERS.iter().any(|it| it.eq_ignore_ascii_case(word)) {
            break;
        }
        rest = after;
    }
    let after_major = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let lead = found.before.trim_end_matches([':', '=', ' ', '"']);
    let start = rest.get(..4).unwrap_or_default();
    let is_plugin = start.eq_ignore_ascii_case("cuda");
    let has_number = after_major.starts_with(['.', '[', '@']);
    has_number || is_plugin || TriggerMatch::is_unsure(after_major) || lead.ends_with("ame")
}

/// What may stand between a name and its version.
fn is_gap(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            ':' | '=' | '-' | '|' | '"' | '\'' | '`' | '*' | '(' | ','
        )
}

/// The version that follows a package's name, and the text after it.
fn version(tail: &str) -> Option<(String, &str)> {
    let mut rest = match tail.strip_prefix('[') {
        Some(extras) => extras.split_once(']')?.1,
        None => tail,
    };
    if let Some(address) = rest.strip_prefix(" @ ") {
        let file = address.split(' ').next()?.rsplit('/').next()?;
        let text = file.split('-').nth(1).filter(|_| file.contains(".whl"))?;
        return text
            .parse::<Version>()
            .is_ok()
            .then(|| (text.replace("%2b", "+"), ""));
    }
    rest = rest.trim_start_matches(".__version__");
    for word in ["", "version", "v"] {
        rest = rest.strip_prefix(word).unwrap_or(rest);
        rest = rest.trim_start_matches(is_gap);
    }
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !".+".contains(c));
    let (text, after) = rest.split_at(end.unwrap_or(rest.len()));
    let text = text.trim_end_matches('.');
    let is_whole = text.matches('.').count() >= 2 && rest.len() < tail.len();
    let is_prose = after.strip_prefix(' ').is_some_and(|after| {
        let word = after.split([' ', ',']).next().unwrap_or_default();
        let is_word = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic());
        is_word && !starts_with_any(word, &["jax", "numpy", "python", "torch"])
    });
    (is_whole && !is_prose && text.parse::<Version>().is_ok()).then(|| (text.to_owned(), after))
}
