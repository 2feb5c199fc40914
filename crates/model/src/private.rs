//! Finds tokens, users, hosts and buckets in text, each word by what stands before it.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Private {
    Token,
    User,
    Host,
    Bucket,
}

const SECRET_NAMES: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "api_key",
    "apikey",
    "api-key",
    "access_key",
    "access-key",
    "private_key",
    "auth",
    "signature",
];
const TOKEN_PREFIXES: &[&str] = &[
    "hf_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk-",
    "xox",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "eyJ",
    "wandb_",
];
const HOST_NAMES: &[&str] = &[
    "host",
    "hosts",
    "hostname",
    "hostnames",
    "node",
    "address",
    "addr",
];
const HOST_KINDS: &[&str] = &[
    "node", "host", "worker", "server", "login", "compute", "dgx", "nid", "ip", "t1v",
];
const HOME_PARENTS: &[&str] = &["home", "users", "homes"];
const DOMAIN_ENDINGS: &[&str] = &[
    "com",
    "org",
    "net",
    "edu",
    "gov",
    "io",
    "ai",
    "cloud",
    "internal",
    "local",
    "localdomain",
    "lan",
    "corp",
    "cluster",
    "intra",
    "svc",
    "uk",
    "de",
    "fr",
    "ch",
    "cn",
    "jp",
    "eu",
    "ca",
];

const BUCKET_SCHEMES: &[&str] = &["gs", "s3", "s3a", "az", "abfs", "oss"];

/// `is_code` tells a name in the user's program, which may look like a host or a secret's name.
pub fn spot(text: &str, is_code: impl Fn(&str) -> bool) -> Vec<(Range<usize>, Private)> {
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
        let assigned = context.assigned_secret(word).filter(|_| !is_code(previous));
        end = range.end + assigned.unwrap_or(0);
        let kind = assigned
            .map(|_| Private::Token)
            .or(context.by_place(word))
            .or_else(by_looks);
        found.extend(kind.map(|kind| (range.start..end, kind)));
        previous = word;
    }
    found
}

/// Runs of letters, digits and `_-.`, without a full stop at the end.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
    let words = words
        .map(|it| it.trim_end_matches('.'))
        .filter(|it| !it.is_empty());
    words.map(|word| {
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

    /// How much of the text after the word belongs to the secret too.
    fn assigned_secret(&self, word: &str) -> Option<usize> {
        let is_shape = self.after.starts_with('[');
        let is_named = self.is_assigned()
            && is_secret_name(self.previous)
            && !is_plain_value(word)
            && !is_shape;
        let ends_value = |c: char| c.is_whitespace() || "\"',;&)`".contains(c);
        (is_named || self.previous.eq_ignore_ascii_case("bearer"))
            .then(|| self.after.find(ends_value).unwrap_or(self.after.len()))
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
        if (self.gap == ":" && self.after.starts_with('@')) || is_token(word) {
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
        let previous = self.previous.to_lowercase();
        let last_part = previous.rsplit(['_', '-']).next().unwrap_or_default();
        let is_named = self.is_assigned()
            && HOST_NAMES.contains(&last_part)
            && !is_plain_value(word)
            && !self.after.starts_with('[');
        if self.after.starts_with('@') && self.gap != "@" {
            return Some(Private::User);
        }
        let is_host = is_named
            || (self.gap == "@" && !previous.is_empty())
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

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_word_end = |rest: &str| {
        !rest
            .trim_start_matches('s')
            .starts_with(char::is_alphabetic)
    };
    SECRET_NAMES.iter().any(|secret| {
        let mut places = name.match_indices(secret);
        places.any(|(at, _)| is_word_end(&name[at + secret.len()..]))
    })
}

/// A switch or a small number gives nothing away, and is often the evidence.
pub fn is_plain_value(value: &str) -> bool {
    let is_small_number = value.len() <= 6 && value.parse::<f64>().is_ok();
    is_small_number || ["true", "false", "none"].contains(&value.to_lowercase().as_str())
}

fn is_token(word: &str) -> bool {
    let is_mixed = word.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    word.len() >= 16 && is_mixed && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// `gpu-node-17`, `worker3`, `ip-10-0-0-7`; but not a key, a flag or a name in a program.
fn is_numbered_host(word: &str) -> bool {
    let is_kind = |part: &str| HOST_KINDS.contains(&part.trim_end_matches(char::is_numeric));
    word.ends_with(char::is_numeric) && !word.contains('_') && word.split('-').any(is_kind)
}

fn is_domain(word: &str) -> bool {
    // No release number starts with a part above zero and has four parts.
    let is_address = word.parse::<std::net::Ipv4Addr>().is_ok() && !word.starts_with("0.");
    let ending = word.rsplit_once('.').map(|(_, ending)| ending);
    is_address || ending.is_some_and(|ending| DOMAIN_ENDINGS.contains(&ending))
}
