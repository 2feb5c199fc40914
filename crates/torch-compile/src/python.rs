//! Cuts up Python expressions, as torch prints them in guards and keys.

/// At the first separator that is outside all quotes and brackets.
pub fn split_once<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            _ if is_escaped => is_escaped = false,
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (open != byte).then_some(open),
            _ if depth == 0 && text.as_bytes()[at..].starts_with(separator.as_bytes()) => {
                return Some((&text[..at], &text[at + separator.len()..]));
            }
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[' | b'{') => depth += 1,
            (None, b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn split<'a>(text: &'a str, separator: &str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let parts = split_once(text, separator);
        rest = parts.map(|it| it.1);
        Some(parts.map_or(text, |it| it.0))
    })
}

/// The arguments of `name(…)`, and what follows it.
pub fn call<'a>(text: &'a str, name: &str) -> Option<(Vec<&'a str>, &'a str)> {
    let (inside, after) = split_once(text.strip_prefix(name)?.strip_prefix('(')?, ")")?;
    Some((split(inside, ",").map(str::trim).collect(), after))
}

/// Of a list, a tuple, a set or a dict in these brackets.
pub fn items(text: &str, open: char, close: char) -> Option<Vec<&str>> {
    let parts = split(text.strip_prefix(open)?.strip_suffix(close)?, ",");
    Some(parts.map(str::trim).filter(|it| !it.is_empty()).collect())
}

/// The value of `name=…` among arguments.
pub fn keyword<'a>(arguments: &[&'a str], name: &str) -> Option<&'a str> {
    let mut arguments = arguments.iter();
    arguments.find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
}

pub fn unquoted(text: &str) -> Option<&str> {
    let within = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    within('\'').or(within('"'))
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok()
}
