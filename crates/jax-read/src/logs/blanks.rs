//! What each kind of blank in a message may hold. A line break in it is where a line was wrapped.

use itertools::Itertools;
use whymiss_jax_key::entry::{BACKEND_VERSION, FLAGS, JAXLIB_VERSION, THE_BACKEND};
use whymiss_model::words;

use super::message::{Fit, Message};
use crate::folder::name::DIGEST_LENGTH;

/// Fewer digits than this tell no two digests apart.
const MIN_DIGITS: usize = 4;
const MAX_TEXT_LENGTH: usize = 600;
const MAX_NAME_LENGTH: usize = 1000;
/// A job may well log that it initialises a back end of its own.
const PLATFORMS: &[&str] = &["cpu", "cuda", "rocm", "gpu", "tpu", "METAL"];
const WORD_ENDS: [char; 3] = ['\'', '"', ' '];

/// Puts the blank's value in the message. `None` if the text cannot be one.
pub fn fill(message: &mut Message, blank: &str, raw: &str) -> Option<Fit> {
    let unwrapped = raw.replace('\n', "");
    let spaced = unwrapped.trim();
    let bare = spaced.trim_matches(['\'', '"']);
    let (value, fit) = match blank {
        "module" if bare.len() > DIGEST_LENGTH && fill_key(message, bare) == Some(Fit::Whole) => {
            return Some(Fit::Whole);
        }
        "key" => return fill_key(message, spaced),
        "digest" => {
            let (digest, fit) = digest(bare);
            message.value = digest.map(Into::into);
            return Some(fit);
        }
        "module" => (name(bare)?, Fit::Whole),
        "entry" => (entry_name(bare)?, Fit::Whole),
        "function" => (function(bare)?, Fit::Whole),
        "traced" => (traced_function(bare)?, Fit::Whole),
        "types" => (spaced, Fit::Whole),
        "feature" => (name(bare.trim_start_matches('+'))?, Fit::Whole),
        "number" | "limit" => (number(bare)?, Fit::Open),
        "flag" => before_trailer(spaced),
        "text" => (&*on_one_line(raw), Fit::Open),
        "path" => path(spaced)?,
        "platform" => (platform(bare)?, Fit::Whole),
        "devices" | "shardings" => (bracketed(spaced)?, Fit::Whole),
        _ => return Some(Fit::Whole),
    };
    let field = match blank {
        "types" => &mut message.types,
        _ if value.is_empty() => return None,
        "module" => &mut message.module,
        "entry" | "function" | "traced" => &mut message.subject,
        "limit" => &mut message.limit,
        _ => &mut message.value,
    };
    *field = Some(value.into());
    Some(fit)
}

/// A path may hold any character, so only what is plainly a logger's is cut from its end.
fn path(text: &str) -> Option<(&str, Fit)> {
    if let Some(quoted) = text.strip_prefix('\'') {
        let quotes = quoted.match_indices('\'').map(|(at, _)| at);
        let end = quotes.find_or_last(|&at| !quoted[at..].contains('/'))?;
        return Some((&quoted[..end], Fit::Whole));
    }
    let source = text.find(".py:").and_then(|at| text[..at].rfind(' '));
    let is_path = |rest: &str| rest.split_whitespace().take(1).any(|it| it.contains('/'));
    let marks = ["\t", "\"", "  ", " | ", " [jax"];
    let ends = marks.iter().filter_map(|it| text.find(it));
    let ends = ends.filter(|&at| !is_path(&text[at..]));
    Some(up_to(text, ends.chain(source)))
}

/// A flag has no end of its own, so what a logger or an export adds after it is cut off:
/// a closing quote, or a space and anything but a plain word, as in ` (cache_key.py:123)`.
fn before_trailer(text: &str) -> (&str, Fit) {
    // A piece of a quoted value is a flag of its own to JAX, and may end in its quote.
    let quote = text.find('"').filter(|&at| {
        !text[..at].ends_with('=') && (at + 1 < text.len() || text.starts_with(['-', '/']))
    });
    let is_plain = |word: &str| is_made_of(word, "/_-");
    let mut spaces = text.match_indices([' ', '\t']).map(|(at, _)| at);
    let space = spaces.find(|&at| {
        text[at..].starts_with('\t') || !text[at + 1..].split(' ').next().is_some_and(is_plain)
    });
    up_to(text, quote.into_iter().chain(space))
}

/// The text up to the first of its ends. With none, it may go on in the next line.
fn up_to(text: &str, ends: impl Iterator<Item = usize>) -> (&str, Fit) {
    let whole = ends.min().map(|end| (&text[..end], Fit::Whole));
    whole.unwrap_or((text, Fit::Open))
}

fn is_made_of(word: &str, marks: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || marks.contains(c);
    !word.is_empty() && word.chars().all(is_part)
}

fn name(text: &str) -> Option<&str> {
    (text.len() <= MAX_NAME_LENGTH && is_made_of(text, "_.-<>*…")).then_some(text)
}

fn function(text: &str) -> Option<&str> {
    let is_closed = text.matches('(').count() == text.matches(')').count();
    (is_closed && text.len() <= MAX_NAME_LENGTH && !text.contains(['%', '{'])).then_some(text)
}

/// Old releases say `+ transforming step for pjit`.
fn traced_function(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('+').trim_start();
    let text = text.trim_start_matches("transforming").trim_start();
    function(text.rsplit_once(" for ").map_or(text, |it| it.0))
}

fn number(text: &str) -> Option<&str> {
    let word = text.split(' ').next()?;
    word.parse().is_ok_and(f64::is_finite).then_some(word)
}

fn platform(text: &str) -> Option<&str> {
    Some(text.split(WORD_ENDS).next()?).filter(|word| PLATFORMS.contains(word))
}

fn on_one_line(text: &str) -> String {
    words::shorten(&text.split_whitespace().join(" "), MAX_TEXT_LENGTH)
}

/// Wrapping may have eaten a space of the name. A name that is not known may be a new release's.
fn entry_name(text: &str) -> Option<&str> {
    let mut spaced = [JAXLIB_VERSION, BACKEND_VERSION, FLAGS, THE_BACKEND].into_iter();
    let known = spaced.find(|name| name.bytes().filter(|&it| it != b' ').eq(text.bytes()));
    let is_plain = text.len() < 60 && text.is_ascii() && is_made_of(text, " _");
    is_plain.then_some(known.unwrap_or(text))
}

/// A digest that was shortened keeps its first digits, and ends in `…`.
fn digest(text: &str) -> (Option<String>, Fit) {
    let digits = text.bytes().take_while(u8::is_ascii_hexdigit).count();
    if digits >= DIGEST_LENGTH {
        return (Some(text[..DIGEST_LENGTH].to_ascii_lowercase()), Fit::Whole);
    }
    let short = (digits >= MIN_DIGITS).then(|| format!("{}…", text[..digits].to_ascii_lowercase()));
    let is_closed = digits < text.len();
    (short, if is_closed { Fit::Whole } else { Fit::Cut })
}

/// A key is a module's name and a digest, or before 0.4.18 the digest alone.
fn fill_key(message: &mut Message, text: &str) -> Option<Fit> {
    let text = text.trim_start_matches(['\'', '"']);
    let word = text.split(WORD_ENDS).next()?;
    let (module, digits) = match word.rsplit_once('-') {
        Some((module, digits)) => (Some(name(module)?), digits),
        None => (None, name(word)?),
    };
    let (digest, fit) = digest(digits);
    message.module = message.module.take().or_else(|| module.map(Into::into));
    message.key = digest.and_then(|digest| match module {
        Some(module) => Some(format!("{module}-{digest}").into()),
        None => (digits.len() >= DIGEST_LENGTH).then(|| digest.into()),
    });
    let is_whole = word.len() < text.len() || (fit == Fit::Whole && message.key.is_some());
    Some(if is_whole { Fit::Whole } else { Fit::Cut })
}

/// The brackets that the text starts with and all inside them, if they are closed.
fn bracketed(text: &str) -> Option<&str> {
    let mut depth = 0i32;
    let end = text.bytes().position(|byte| {
        depth += nesting(byte);
        depth <= 0
    })?;
    (end > 0).then(|| &text[..=end])
}

fn nesting(byte: u8) -> i32 {
    match byte {
        b'(' | b'[' | b'{' => 1,
        b')' | b']' | b'}' => -1,
        _ => 0,
    }
}

/// Those of the list that the text starts with.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    let inside = bracketed(list).map_or("", |it| &it[1..it.len() - 1]);
    let mut depth = 0;
    let items = inside.split(move |c: char| {
        depth += u8::try_from(c).map_or(0, nesting);
        depth == 0 && c == ','
    });
    items.map(str::trim).filter(|item| !item.is_empty())
}

/// Whether a sharding is left to the compiler.
pub fn is_open(sharding: &str) -> bool {
    sharding.starts_with("Unspecified") || sharding.starts_with("AUTO")
}
