//! Candidates for the entries that are short strings.

use std::sync::LazyLock;

use itertools::{Itertools, iproduct};
use sha2::{Digest, Sha256};
use whymiss_jax_key::files::topology::Backend;
use whymiss_jax_key::rules::published;
use whymiss_release::Version;

use super::target::Target;

const NIGHTLY_YEARS: std::ops::RangeInclusive<u32> = 2023..=2029;
/// Trying every night of every release takes a while, so only a log's first few versions get it.
const MAX_NIGHTLY_SEARCHES: usize = 6;
/// Among so many candidates, a digest that was shortened further could match by chance.
const MIN_DIGITS_OF_A_NIGHTLY: usize = 12;
const BUILDS: &[&str] = &[
    "",
    "+selfbuilt",
    ".dev0+selfbuilt",
    ".dev0",
    "rc0",
    "rc1",
    ".post1",
    ".1",
];

/// `earlier_searches` is the number of other versions that were sought before.
pub fn version(target: Target, earlier_searches: usize) -> Option<Version> {
    let known: Vec<String> = published().iter().rev().map(ToString::to_string).collect();
    let built = iproduct!(&known, BUILDS).map(|(number, build)| format!("{number}{build}"));
    let any = iproduct!(0..2, 0..40, 0..40).map(dotted);
    let thorough = || target.among(any).or_else(|| nightly(&known, target));
    let is_thorough = earlier_searches < MAX_NIGHTLY_SEARCHES;
    let text = target.among(built).or_else(|| is_thorough.then(thorough)?);
    text?.parse().ok()
}

fn dotted((major, minor, patch): (u32, u32, u32)) -> String {
    format!("{major}.{minor}.{patch}")
}

/// A nightly bears the number of the next patch release, which may never come out.
fn nightly(known: &[String], target: Target) -> Option<String> {
    let target = Some(target).filter(|it| it.0.len() >= MIN_DIGITS_OF_A_NIGHTLY)?;
    let parts = |number: &String| number.split('.').flat_map(str::parse).collect_tuple();
    let with_successors = |(major, minor, patch)| {
        [(minor + 1, 0), (minor, patch + 1), (minor, patch)].map(|it| dotted((major, it.0, it.1)))
    };
    let numbers = known.iter().filter_map(parts).flat_map(with_successors);
    let suffix = |(year, month, day)| format!(".dev{year}{month:02}{day:02}");
    let nights = Vec::from_iter(iproduct!(NIGHTLY_YEARS, 1..=12, 1..=31).map(suffix));
    let search = |number: String| target.among(nights.iter().map(|it| [&*number, it].concat()));
    numbers.unique().find_map(search)
}

/// A TPU's version string holds the second at which libtpu was built, and cannot be guessed.
pub fn backend(target: Target) -> Option<Backend> {
    static CANDIDATES: LazyLock<Vec<(String, Backend)>> = LazyLock::new(backends);
    let found = CANDIDATES.iter().find(|it| it.0.starts_with(target.0));
    found.map(|(_, backend)| backend.clone())
}

/// Each with its digest.
fn backends() -> Vec<(String, Backend)> {
    let cpu = ["cpu", "<unknown>", "host"].map(|version| ("cpu", version.to_owned()));
    let gpu = iproduct!(["gpu", "cuda"], ["PJRT C API\n", ""], 11..=14, 0..10);
    let gpu = gpu.map(|(name, api, major, minor)| (name, format!("{api}cuda {major}0{minor}0")));
    let runtimes = [
        "",
        "pjrt_ifrt",
        "tfrt",
        "stream_executor",
        "compile_only_runtime",
    ];
    let all = iproduct!(cpu.into_iter().chain(gpu), runtimes);
    let with_digests = all.map(|((platform, version), runtime)| {
        let digest = hex::encode(Sha256::digest(format!("{platform}{version}{runtime}")));
        let backend = Backend {
            platform: platform.to_owned(),
            platform_version: Some(version),
            runtime_type: (!runtime.is_empty()).then(|| runtime.to_owned()),
        };
        (digest, backend)
    });
    with_digests.collect()
}
