//! What terminals, web pages and editors add inside a line.

use std::borrow::Cow;

pub const ESCAPE: char = '\x1b';
/// How `cat -v`, syslog and web pages show the start of a control sequence.
const SEQUENCE_SPELLINGS: &[&str] = &["^[[", "#033[", "\u{241b}[", "\u{fffd}["];
const MAX_TAG_LENGTH: usize = 200;

/// Without colours, cursor movements, window titles and stray control characters.
pub fn without_escapes(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    if has_byte(&text, |byte| matches!(byte, 8 | b'^' | b'#' | 0xe2 | 0xef)) {
        text = text.replace(['\x08', '\u{feff}', '\u{200b}'], "").into();
        for spelling in SEQUENCE_SPELLINGS {
            if text.contains(spelling) {
                text = text.replace(spelling, "\x1b[").into();
            }
        }
    }
    match text.contains(ESCAPE) {
        true => anstream::adapter::strip_str(&text).to_string().into(),
        false => text,
    }
}

/// Does not stop at the first, so that the compiler can use vector instructions.
fn has_byte(text: &str, is_wanted: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, it| found | is_wanted(it))
}

/// Without HTML and Markdown, and with plain quotes and spaces. A `<br>` becomes a carriage return.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    let inner = text.trim_matches('`');
    let is_code_span = text.starts_with('`') && text.ends_with('`') && !inner.is_empty();
    let text = if is_code_span { inner } else { text };
    if !has_byte(text, |byte| matches!(byte, b'<' | b'&' | b'\\' | 0x80..)) {
        return text.into();
    }
    // In a Windows path a backslash may come before an underscore, but hardly before all.
    let escapes_underscores =
        text.matches('_').count() == text.matches("\\_").count() && !text.contains(":\\");
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        let (replacement, length) = tag(&rest[start..]).unwrap_or(("<", 1));
        plain.extend([&rest[..start], replacement]);
        rest = &rest[start + length..];
    }
    plain += rest;
    if escapes_underscores {
        plain = plain.replace("\\_", "_");
    }
    let straighten = |character| match character {
        '\u{a0}' => ' ',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    let decoded = html_escape::decode_html_entities(&plain);
    decoded.chars().map(straighten).collect()
}

/// What replaces the tag that the text starts with, and its length. `<module>` is no tag.
fn tag(text: &str) -> Option<(&'static str, usize)> {
    let end = text.bytes().take(MAX_TAG_LENGTH).position(|b| b == b'>')?;
    let inside = text[1..end].trim_matches('/');
    let (name, attributes) = inside.split_once(' ').unwrap_or((inside, ""));
    let is_tag = matches!(attributes, "" | "open") || attributes.contains('=');
    match name {
        "br" => Some(("\r", end + 1)),
        "details" | "summary" | "pre" | "code" | "span" | "div" | "p" | "b" | "i" | "em"
        | "strong" | "tt" | "font" | "blockquote" | "html" | "body" => {
            is_tag.then_some(("", end + 1))
        }
        _ => None,
    }
}

/// What was printed after a bar such as ` 10%|█   | 1/10 [00:01<00:09, 1.0it/s]`, on its line.
pub fn after_progress_bar(text: &str) -> Option<&str> {
    let is_in_rate = |at: usize| {
        text[at..].starts_with("/s") || (text[..at].ends_with('s') && text[at..].starts_with("/it"))
    };
    if !text.contains(']') || !memchr::memchr_iter(b'/', text.as_bytes()).any(is_in_rate) {
        return None;
    }
    let mut rates = ["it/s", "s/it", "B/s"].into_iter();
    let bar = text.find("%|").or(rates.find_map(|it| text.find(it)))?;
    let clock = bar + text[bar..].find(']')?;
    let opening = text[..clock].rfind('[')?;
    let shows_time = text[opening + 1..].starts_with(|c: char| c.is_ascii_digit());
    // A bar that was drawn after a message is no reason to lose the message.
    let is_first = text[..bar].len() < 80 && !super::names::starts_record(text);
    (shows_time && is_first).then(|| &text[clock + 1..])
}

/// The line before Ray's `[repeated 3x across cluster]`.
pub fn before_repeat_count(text: &str) -> Option<&str> {
    if !text.ends_with([']', ')']) {
        return None;
    }
    let (before, count) = text.rsplit_once(" [repeated ")?;
    count.contains("x across cluster]").then_some(before)
}
