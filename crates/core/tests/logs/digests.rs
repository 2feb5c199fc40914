//! What logged digests give away, alone and beside files.

use sha2::{Digest, Sha256};
use whymiss_report::{Source, Verdict, Verification};

use super::*;

fn summary(report: &Report, entry: &str) -> Option<String> {
    report.lookups[0].entry(entry)?.summary.clone()
}

fn pair(name: &str) -> Report {
    diff(
        &log(&format!("pairs/{name}-a.log")),
        &log(&format!("pairs/{name}-b.log")),
    )
}

fn change(finding: &Finding) -> [&str; 2] {
    [&finding.evidence[0].a, &finding.evidence[0].b].map(|it| it.as_deref().unwrap_or_default())
}

/// Shortens every digest to its first digits.
fn shortened(text: &str, digits: usize) -> String {
    let words = text.split_inclusive([' ', '-', '\'', '\n']);
    let shorten = |word: &str| match word.len() == 65
        && word.bytes().take(64).all(|b| b.is_ascii_hexdigit())
    {
        true => format!("{}...{}", &word[..digits], &word[60..]),
        false => word.into(),
    };
    words.map(shorten).collect()
}

#[test]
fn small_entries_and_options_are_recovered_in_every_release() {
    for release in [
        "0.4.18", "0.4.26", "0.4.31", "0.5.0", "0.7.0", "0.9.1", "0.11.0",
    ] {
        let report = inspect(log(&format!("runs/{release}-cold.log")));
        assert_eq!(
            summary(&report, "compression").as_deref(),
            Some("zstandard")
        );
        for entry in report.lookups.iter().flat_map(|lookup| &lookup.entries) {
            let is_opaque =
                ["computation", "accelerator_config", "devices"].contains(&&*entry.name);
            assert_eq!(
                entry.hashed_size.is_none(),
                is_opaque,
                "{release} {}",
                entry.name
            );
            assert_eq!(entry.source, Source::Logged);
        }
    }
}

#[test]
fn a_nightly_is_found_by_its_date() {
    let [release, nightly] =
        ["0.7.0", "0.12.2.dev20270113"].map(|it| hex::encode(Sha256::digest(it)));
    let report = inspect(log("runs/0.7.0-moved.log").replace(&release, &nightly));
    assert_eq!(
        summary(&report, "jax_lib version").as_deref(),
        Some("0.12.2.dev20270113")
    );
}

#[test]
fn a_repeated_flag_is_counted_by_the_digest() {
    let text = log("runs/0.11.0-flags.log");
    let report = inspect(&text);
    let flags = report.lookups[0]
        .flags
        .iter()
        .map(|it| (it.flag.as_str(), it.included));
    let expected = [
        ("--xla_cpu_enable_fast_math=true", true),
        ("--xla_cpu_enable_fast_math=true", true),
        ("--xla_dump_hlo_as_text", false),
        ("--xla_dump_to=dump", false),
        ("--xla_run_name=a", true),
    ];
    assert_eq!(flags.collect::<Vec<_>>(), expected);
    assert!(summary(&report, "compile_options").is_some());

    let edited = inspect(text.replace("run_name=a", "run_name=secret"));
    finding(&edited, "logged-flags-disagree");
    assert_eq!(*edited.lookups[0].flags, []);
}

#[test]
fn a_diff_of_logs_names_the_field() {
    assert_eq!(
        change(finding(&pair("other-device"), "device-assignment-changed")),
        ["device 0", "device 1"]
    );
    assert_eq!(
        change(finding(&pair("profile-version"), "jax-option-changed")),
        ["-1", "7"]
    );
    finding(&pair("flag-order-unsorted"), "flags-reordered");
    finding(&pair("no-zstandard"), "compression-changed");
    finding(&pair("upgrade"), "release-changed");

    let moved = diff(&log("runs/0.7.0-cold.log"), &log("runs/0.7.0-moved.log"));
    let [a, b] = change(finding(&moved, "cache-path-changed"));
    assert!(a.starts_with("cache-0.7.0/") && b.starts_with("elsewhere/"));
}

#[test]
fn options_that_cannot_be_rebuilt_still_show_what_was_logged() {
    let [a, b] = ["a", "b"].map(|side| log(&format!("pairs/other-device-{side}.log")));
    let [a, b] = [a, b].map(|text| only_lines(&text, |line| !line.contains("jax_lib version")));
    let report = diff(&a, &b);
    assert_eq!(
        change(finding(&report, "options-differ")),
        ["[[CpuDevice(id=0)]]", "[[CpuDevice(id=1)]]"]
    );
}

#[test]
fn shortened_digests_are_compared_as_far_as_they_go() {
    let [cold, warm] = ["cold", "warm"].map(|run| log(&format!("runs/0.7.0-{run}.log")));
    let first_two = |text: &str| {
        text.split_once("Compiling jit(noisy)")
            .unwrap()
            .0
            .to_owned()
    };
    let report = diff(&first_two(&cold), &shortened(&first_two(&warm), 10));
    assert_eq!(report.verdict, Some(Verdict::Same));
    assert_eq!(report.lookups[2].release.as_deref(), Some("0.7.0"));

    let moved = diff(
        &shortened(&cold, 6),
        &shortened(&log("runs/0.7.0-moved.log"), 8),
    );
    assert_eq!(moved.pairs[0].differing, ["compile_options"]);
}

fn files_with_log(files_of: &str, log_of: &str) -> Report {
    let files = support::files(&format!("pairs/other-device/{files_of}/input"));
    let log = file("jax.log", log(&format!("pairs/other-device-{log_of}.log")));
    support::inspect([files, log].concat())
}

#[test]
fn files_and_their_log_are_one_lookup() {
    let report = files_with_log("a", "a");
    assert_eq!(outcomes(&report), [Outcome::NotWritten]);
    assert_eq!(report.lookups[0].verification, Some(Verification::Verified));
}

#[test]
fn files_of_another_run_disagree_with_the_log() {
    let report = files_with_log("a", "b");
    assert_eq!(report.lookups.len(), 1);
    assert_eq!(
        finding(&report, "record-disagrees").entry.as_deref(),
        Some("compile_options")
    );
}

#[test]
fn a_capture_absorbs_its_own_log_and_no_other() {
    let capture = support::bytes("captures/jax-0.12.1-warm.zip");
    let alone = inspect(&capture).lookups;
    let [module, key] = [&alone[0].module, &alone[0].key].map(|it| it.as_deref().unwrap());
    for (message, added) in [
        ("Persistent compilation cache hit", 0),
        ("PERSISTENT COMPILATION CACHE MISS", 1),
    ] {
        let text = format!("{message} for '{module}' with key '{key}'");
        let report = inspect_files([("run.zip", &capture[..]), ("run.log", text.as_bytes())]);
        assert_eq!(report.lookups.len(), alone.len() + added);
    }
}
