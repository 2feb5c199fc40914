//! What a word in a prefix or a file's name says about who wrote a line.

use super::clock::fits;
use super::phrases::starts_with_any;

const LEVELS: &[&str] = &["DEBUG", "INFO", "WARN", "ERROR", "CRITICAL", "FATAL"];
/// Words that come before a rank, surest first.
const RANK_WORDS: &[&str] = &[
    "rank",
    "process_index",
    "process",
    "proc",
    "worker",
    "task",
    "host",
];
/// A greater number after "process" is a pid.
const GREATEST_PROCESS_INDEX: u32 = 1023;

/// Whether the text starts as Python's logging, absl and glog start a record.
pub fn starts_record(text: &str) -> bool {
    let text = text.strip_prefix('[').unwrap_or(text);
    let is_glog = text.starts_with(['D', 'I', 'W', 'E', 'F']) && fits(text, "?0000 00:");
    let is_dated = fits(text, "0000-00-00?00:") || fits(text, "00:00:00");
    is_glog || is_dated || starts_with_any(text, LEVELS)
}

/// The rank in text such as `rank3.log`, `[Process 3]` or `worker=3`.
pub fn rank_within(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let words = RANK_WORDS.iter().filter(|word| text.contains(*word));
    let mut places = words.flat_map(|word| text.match_indices(word));
    places.find_map(|(at, word)| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_word = !before.ends_with(char::is_alphabetic) && !before.ends_with("local_");
        let after = after.trim_start_matches([' ', '=', ':', '-', '_', '.', '/']);
        let (rank, rest) = leading_number(after)?;
        let is_rank = word == "rank" || rank <= GREATEST_PROCESS_INDEX;
        (is_word && is_rank && !rest.starts_with(char::is_alphabetic)).then_some(rank)
    })
}

pub fn leading_number(text: &str) -> Option<(u32, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    Some((text[..digits].parse().ok()?, &text[digits..]))
}

/// Whether a word could only be a host, a pod or a container: `node03`, `trainer-0-x7k`, `10.0.0.7`.
pub fn is_numbered_host(word: &str) -> bool {
    let is_address = word.parse::<std::net::Ipv4Addr>().is_ok();
    let is_name = word.len() > 1 && word.starts_with(|c: char| c.is_ascii_lowercase());
    is_address || (is_name && word.contains(|c: char| c.is_ascii_digit()))
}

/// The word of a host's name that the text starts with, and the rest.
pub fn leading_word(text: &str) -> (&str, &str) {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(byte);
    text.split_at(text.bytes().take(253).take_while(is_part).count())
}

pub fn is_log_file(path: &str) -> bool {
    if path.contains(' ') || !path.contains(['.', '/']) {
        return false;
    }
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let is_kind = |part| matches!(part, "log" | "out" | "err" | "txt" | "stdout" | "stderr");
    let is_source = name.ends_with(".py") || name.ends_with(".cc");
    !is_source && name.split('.').any(is_kind)
}
