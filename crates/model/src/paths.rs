//! The paths of loaded files. They have `/` between folders, and an archive counts as a folder.

use std::cmp::Ordering;

/// Empty for a file that was given alone.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The path itself, then each folder above it, then the empty one.
pub fn upwards(path: &str) -> impl Iterator<Item = &str> {
    let parents = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    [path].into_iter().chain(parents).chain([""])
}

/// In natural order. Paths in one archive share most of their length, which need not be split.
pub fn compare(a: &str, b: &str) -> Ordering {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let mut runs = a.as_bytes()[..shared].chunk_by(in_one_run);
    let start = shared - runs.next_back().map_or(0, <[u8]>::len);
    natural_order(&a[start..]).cmp(natural_order(&b[start..]))
}

fn in_one_run(a: &u8, b: &u8) -> bool {
    a.is_ascii_digit() == b.is_ascii_digit()
}

/// Puts `rank2` before `rank10`.
pub fn natural_order(path: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let runs = path.as_bytes().chunk_by(in_one_run);
    let digits = |run: &[u8]| run.iter().take_while(|it| it.is_ascii_digit()).count();
    runs.map(move |run| (digits(run), run))
}
