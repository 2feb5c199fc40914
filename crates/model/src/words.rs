//! Small pieces of English that findings and summaries share.

use std::fmt::Display;

pub use whymiss_report::duration;

use crate::private::with_whole_secrets;

/// "1 flag", "2,000 flags", "3 entries".
pub fn count(amount: usize, noun: &str) -> String {
    let number = number(amount);
    if amount == 1 {
        format!("{number} {noun}")
    } else if noun.ends_with("ry") {
        format!("{number} {}ies", &noun[..noun.len() - 1])
    } else if noun.ends_with('s') {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

/// "2,000".
pub fn number(amount: usize) -> String {
    match amount {
        ..1000 => amount.to_string(),
        _ => format!("{},{:03}", number(amount / 1000), amount % 1000),
    }
}

/// "a", "a and b", "a, b, c and 4 more".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = items.by_ref().take(most);
    let mut named: Vec<String> = named.map(|item| shorten(item.as_ref(), 90)).collect();
    match items.count() {
        0 => {}
        rest => named.push(format!("{} more", number(rest))),
    }
    match named.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// Long texts, cut down to the part where they first differ.
pub fn around_difference(texts: [&str; 2], most: usize) -> [String; 2] {
    let pairs = texts[0].chars().zip(texts[1].chars());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let is_late = shared > 3 * most / 4 && texts[0] != texts[1];
    let start = if is_late { shared - most / 2 } else { 0 };
    texts.map(|text| {
        let kept = with_whole_secrets(text, offset(text, start)..offset(text, start + most));
        let [before, after] =
            [kept.start > 0, kept.end < text.len()].map(|is_cut| if is_cut { "…" } else { "" });
        format!("{before}{}{after}", &text[kept])
    })
}

/// Of the character with this index, or of the end.
fn offset(text: &str, index: usize) -> usize {
    text.char_indices().nth(index).map_or(text.len(), |it| it.0)
}

/// " at train.py:3" for " at " and a place, and nothing without one.
pub fn led_by(lead: &str, value: Option<impl Display>) -> String {
    value.map(|it| format!("{lead}{it}")).unwrap_or_default()
}

pub fn times(count: usize) -> String {
    match count {
        0 => "not at all".into(),
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{} times", number(count)),
    }
}

/// "a → b → c", with the middle left out of a long one.
pub fn chain(values: &[String]) -> String {
    match values {
        [a, b, c, _, _, .., last] => format!("{a} → {b} → {c} → … → {last}"),
        _ => values.join(" → "),
    }
}

/// Whether it changes the direction of writing, and so can make text read as other than it is.
pub fn sets_direction(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text, with its middle left out if it has more than `most` characters.
pub fn shorten(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let tail = most / 3;
    let head = with_whole_secrets(text, 0..offset(text, most - tail - 1));
    let rest = offset(text, length - tail)..text.len();
    // An end that begins within a secret is left out.
    let is_whole = with_whole_secrets(text, rest.clone()) == rest && head.end <= rest.start;
    let rest = if is_whole { &text[rest] } else { "" };
    format!("{}…{rest}", &text[head])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_agree_with_their_number() {
        assert_eq!(count(1, "entry"), "1 entry");
        assert_eq!(count(0, "entry"), "0 entries");
        assert_eq!(count(2, "process"), "2 processes");
        assert_eq!(count(71_005, "key"), "71,005 keys");
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(list(["a"], 2), "a");
        assert_eq!(list(["a", "b"], 2), "a and b");
        assert_eq!(list(["a", "b", "c", "d"], 2), "a, b and 2 more");
    }

    #[test]
    fn long_text_keeps_both_ends() {
        assert_eq!(shorten("/mnt/één/cache", 9), "/mnt/…che");
    }
}
