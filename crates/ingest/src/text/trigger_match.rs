//! A trigger in its line, so that a reader can turn the line down before it is unwrapped.

/// A colour, a tag or an escape that touches a word lies this close to it.
const REACH: usize = 12;
/// Whether a byte may begin a colour, a tag, an entity, an escape or a break inside a record.
static MAY_DECORATE: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = matches!(byte, 0..=8 | 10..=31 | b'#' | b'&' | b'<' | b'\\' | b'^');
        byte += 1;
    }
    table
};

/// No decoration is near, but the line may still have its prefixes or be a whole record of an export.
pub struct TriggerMatch<'a> {
    pub before: &'a str,
    pub phrase: &'a str,
    /// From the phrase to the end of the word that it begins.
    pub word: &'a str,
    /// From the end of that word.
    pub after: &'a str,
    /// From the end of the phrase.
    pub after_phrase: &'a str,
}

impl<'a> TriggerMatch<'a> {
    /// `None` where the line must be unwrapped before anything can be said of it.
    pub fn new(line: &'a str, start: usize, phrase: &'a str) -> Option<Self> {
        let after_phrase = line.get(start..)?.strip_prefix(phrase)?;
        let bytes = line.as_bytes();
        let rest = after_phrase.bytes();
        let rest = rest.take_while(|&it| it.is_ascii_alphanumeric() || it == b'_');
        let end = start + phrase.len() + rest.count();
        let next = end + bytes[end..].iter().take_while(|&&it| it == b' ').count();
        let near = &bytes[start.saturating_sub(REACH)..bytes.len().min(next + REACH)];
        let is_decorated = near.iter().any(|&byte| MAY_DECORATE[usize::from(byte)]);
        // A setting may be on the next line of a command.
        (!is_decorated && !line.ends_with('\\')).then(|| Self {
            before: &line[..start],
            phrase,
            word: &line[start..end],
            after: &line[end..],
            after_phrase,
        })
    }

    /// Whether the text may start with something else once the line is unwrapped.
    pub fn is_unsure(text: &str) -> bool {
        !text.is_empty() && MAY_DECORATE[usize::from(text.as_bytes()[0])]
    }
}
