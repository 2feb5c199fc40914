//! Finds tokens, users, hosts and buckets in text, each word by what stands before it.

use std::ops::Range;

use derive_more::Display;
use lazy_regex::{Lazy, Regex, lazy_regex, regex_find, regex_is_match};

#[derive(Clone, Copy, Display, PartialEq, Eq, Hash)]
#[display(rename_all = "lowercase")]
pub enum Private {
    Token,
    User,
    Host,
    Bucket,
}

/// A model's `tokens` are no secrets, but `credentials` are.
static SECRET_NAME: Lazy<Regex> = lazy_regex!(
    r"(?ix) (token | (secret(_?key)? | passw(or)?d | passphrase | pwd | cookie | auth(orization)?
        | credential | signature | (api|access)[-_]?key | (api|auth|access)_tokens
        | (account|license|signing|wandb|private)_key) s?) ([^a-z]|$)"
);
static TOKEN: Lazy<Regex> = lazy_regex!(
    r"^(hf_|gh[posu]_|github_pat_|glpat-|sk[-_]|pypi-|xox|A[KS]IA|AIza|ya29\.|eyJ|wandb_)"
);
/// The name of a setting that holds a host.
static HOST_NAME: Lazy<Regex> = lazy_regex!(r"(?i)(^|[-_])(host(name)?s?|node|addr(ess)?)$");
/// `gpu-node-17`, `worker3`, `ip-10-0-0-7`.
static HOST_KIND: Lazy<Regex> =
    lazy_regex!(r"(^|-)(node|host|worker|server|login|compute|dgx|nid|ip|t1v)\d*(-|$)");
static DOMAIN: Lazy<Regex> = lazy_regex!(
    r"(?x) \.(com|org|net|edu|gov|io|ai|cloud|uk|de|fr|ch|cn|jp|eu|ca
        |internal|local(domain)?|lan|corp|cluster|intra|svc)$"
);
const HOME_PARENTS: &[&str] = &["home", "users", "homes"];
const LONGEST_SECRET: usize = 200;
const QUOTES: [char; 2] = ['\'', '"'];
const BUCKET_SCHEMES: &[&str] = &["gs", "s3", "s3a", "az", "abfs", "oss"];

/// A private part of a text.
pub struct Spot {
    pub range: Range<usize>,
    pub kind: Private,
    /// It with the name or the URL by which it was recognised.
    pub context: Range<usize>,
}

/// `is_code` tells a name in the user's program, which may look like a host or a secret's name.
pub fn spot(text: &str, is_code: impl Fn(&str) -> bool) -> Vec<Spot> {
    let (mut found, mut end, mut previous) = (Vec::new(), 0, "");
    for range in words(text) {
        if range.start < end {
            continue;
        }
        let word = &text[range.clone()];
        let context = Context {
            previous,
            gap: &text[end..range.start],
            after: &text[range.end..],
        };
        let by_looks = || context.by_looks(word).filter(|_| !is_code(word));
        let kind = context.by_place(word).or_else(by_looks);
        found.extend(kind.map(|kind| Spot {
            // The quote after a word may be what gives it away.
            context: end.saturating_sub(previous.len())..text.len().min(range.end + 1),
            range: range.clone(),
            kind,
        }));
        (end, previous) = (range.end, word);
        if let Some(secret) = context.secret_after(word, is_code(word)) {
            found.push(Spot {
                range: end + secret.start..end + secret.end,
                kind: Private::Token,
                context: range.start..end + (secret.end + 1).min(context.after.len()),
            });
            end += secret.end;
            if !text[end..].starts_with('@') {
                previous = "";
            }
        }
    }
    found
}

/// Widens the part of a text that is kept of it, so that no secret is parted from what gives it away.
pub fn with_whole_secrets(text: &str, mut kept: Range<usize>) -> Range<usize> {
    for Spot { context, kind, .. } in spot(text, |_| false) {
        let is_cut = |at: usize| kind == Private::Token && context.start < at && at < context.end;
        if is_cut(kept.start) {
            kept.start = text.floor_char_boundary(context.start);
        }
        // The mask of a longer one holds for its start too.
        if is_cut(kept.end) {
            kept.end = text.floor_char_boundary(context.end.min(kept.end + LONGEST_SECRET));
        }
    }
    kept
}

/// Runs of letters, digits and `_-.`, without a full stop at the end.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
    let words = words.map(|it| it.trim_end_matches('.'));
    words.filter(|it| !it.is_empty()).map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}

struct Context<'a> {
    previous: &'a str,
    gap: &'a str,
    after: &'a str,
}

impl Context<'_> {
    fn is_assigned(&self) -> bool {
        matches!(self.gap.trim_matches([' ', '"', '\'']), "=" | ":")
    }

    /// Where in `after` there is a secret that this word announces.
    fn secret_after(&self, word: &str, is_code: bool) -> Option<Range<usize>> {
        let after = self.after;
        if self.gap.ends_with("://") {
            let mut parts = after.split(|c: char| c.is_whitespace() || "/'\"".contains(c));
            let end = parts
                .next()?
                .rfind('@')
                .filter(|_| after.starts_with(':'))?;
            return Some(1..end.max(1)).filter(|it| !it.is_empty());
        }
        if word == "-----BEGIN" {
            return Some(0..after.find(QUOTES).unwrap_or(after.len()));
        }
        let is_bearer = word.eq_ignore_ascii_case("bearer");
        let value = match after.strip_prefix(QUOTES) {
            _ if is_bearer => after.strip_prefix(' ')?,
            // A key of a dict, or the first of a pair.
            Some(rest) => rest.trim_start().strip_prefix([':', '=', ','])?,
            None => after.trim_start_matches(' ').strip_prefix([':', '='])?,
        };
        if !is_bearer && !is_secret_name(word) {
            return None;
        }
        let value = value.trim_start_matches(' ');
        let (start, secret) = (after.len() - value.len(), extent_of_value(value));
        // A sentence of ours may begin with the name of an argument and a colon.
        let is_sentence = is_code && after.starts_with(':') && secret.start == 0;
        (!is_sentence && !is_plain_value(&value[secret.clone()]))
            .then(|| start + secret.start..start + secret.end)
    }

    /// What is private for certain.
    fn by_place(&self, word: &str) -> Option<Private> {
        let previous = self.previous.to_lowercase();
        let is_path = matches!(self.gap, "/" | "\\" | "\\\\");
        let is_in_url = self.gap == "://" && previous != "file";
        let is_in_storage_call = self.gap == "/"
            && (previous == "buckets" || previous == "b" && self.after.starts_with("/o"));
        let is_named_bucket =
            previous == "bucket" && (self.is_assigned() || self.gap.ends_with(['\'', '"']));
        let is_random =
            self.gap.ends_with(QUOTES) && self.after.starts_with(QUOTES) && is_random(word);
        if (self.gap == ":" && self.after.starts_with('@')) || is_token(word) || is_random {
            Some(Private::Token)
        } else if is_path && HOME_PARENTS.contains(&previous.trim_end_matches(char::is_numeric)) {
            Some(Private::User)
        } else if (is_in_url && BUCKET_SCHEMES.contains(&&*previous))
            || is_in_storage_call
            || is_named_bucket
        {
            Some(Private::Bucket)
        } else {
            is_in_url.then_some(Private::Host)
        }
    }

    fn by_looks(&self, word: &str) -> Option<Private> {
        let is_named = self.is_assigned()
            && HOST_NAME.is_match(self.previous)
            && !is_plain_value(word)
            && !self.after.starts_with('[');
        if self.after.starts_with('@') && self.gap != "@" {
            return Some(Private::User);
        }
        let is_host = is_named
            || (self.gap == "@" && !self.previous.is_empty())
            || is_domain(word)
            || is_numbered_host(word)
            || self.has_port(word);
        is_host.then_some(Private::Host)
    }

    /// `node7:8476`, but not `train.py:1200`.
    fn has_port(&self, word: &str) -> bool {
        let port = self.after.strip_prefix(':').unwrap_or_default();
        let digits = port.bytes().take_while(u8::is_ascii_digit).count();
        let is_name = word.starts_with(char::is_alphabetic) && !word.contains(['.', '_']);
        (4..=5).contains(&digits) && is_name && !self.gap.ends_with('/')
    }
}

/// The value at the start of the text, without its quotes.
fn extent_of_value(text: &str) -> Range<usize> {
    let quoted = text.strip_prefix('b').unwrap_or(text);
    if let Some(quote) = quoted.chars().next().filter(|it| QUOTES.contains(it)) {
        let (start, mut is_escaped) = (text.len() - quoted.len() + 1, false);
        let length = text[start..].find(|c| {
            let is_end = c == quote && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        return start..length.map_or(text.len(), |it| start + it);
    }
    let scheme = regex_find!("^(Bearer|Basic) ", text);
    let (start, mut depth) = (scheme.map_or(0, str::len), 0);
    let length = text[start..].find(|c: char| {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
        depth < 0 || (depth == 0 && (c.is_whitespace() || "\"',;&`".contains(c)))
    });
    start..length.map_or(text.len(), |it| start + it)
}

pub fn is_secret_name(name: &str) -> bool {
    SECRET_NAME.is_match(name)
}

/// A switch, a small number or an array's type gives nothing away, and is often the evidence.
pub fn is_plain_value(value: &str) -> bool {
    let is_small_number = value.len() <= 6 && value.parse::<f64>().is_ok();
    let is_type = regex_is_match!(r"^tensor<|^[^\[]{0,16}\[[\d,]*\]$", value);
    // As the capture script leaves a secret.
    let is_hidden = value.starts_with("<hidden ") && value.len() == 17;
    let is_switch = ["", "true", "false", "none"].contains(&value.to_lowercase().as_str());
    is_small_number || is_type || is_hidden || is_switch
}

fn is_token(word: &str) -> bool {
    let is_mixed = word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    word.len() >= 16 && is_mixed && TOKEN.is_match(word)
}

/// A long run of letters and digits.
fn is_random(word: &str) -> bool {
    let digits = word.matches(|c: char| c.is_ascii_digit()).count();
    word.len() >= 24
        && word.chars().all(|c| c.is_ascii_alphanumeric())
        && (3..word.len()).contains(&digits)
}

/// Not a key, a flag or a name in a program.
fn is_numbered_host(word: &str) -> bool {
    word.ends_with(char::is_numeric) && !word.contains('_') && HOST_KIND.is_match(word)
}

fn is_domain(word: &str) -> bool {
    // No release number starts with a part above zero and has four parts.
    let is_address = word.parse::<std::net::Ipv4Addr>().is_ok() && !word.starts_with("0.");
    is_address || (word.contains('.') && DOMAIN.is_match(word))
}
