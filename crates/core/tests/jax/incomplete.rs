//! Runs are never called the same on evidence that is known to be incomplete.

use whymiss_core::{Masking, markdown};
use whymiss_report::{Report, Side, Verdict};

use super::captures::{capture, unpacked};
use crate::support::{self, Files, diff, file, files, ids};

#[track_caller]
fn assert_says_so_first(report: &Report) {
    assert_eq!(report.verdict, Some(Verdict::CannotTell));
    assert_eq!(report.findings[0].id, "evidence-incomplete");
    assert!(markdown(report, Masking::Masked).starts_with("**The evidence is incomplete."));
}

fn beside_a_capture(others: Files) -> Report {
    diff([unpacked("cold"), others].concat(), capture("warm"))
}

fn cut(name: &str, before: &[u8]) -> Files {
    let mut files = capture(name);
    let bytes = &mut files[0].1;
    let end = bytes.windows(before.len()).position(|it| it == before);
    bytes.truncate(end.unwrap());
    files
}

#[test]
fn cut_captures_are_neither_the_same_nor_different() {
    let [a, b] = ["cold", "warm"].map(|name| cut(name, b"lookups/000001"));
    assert_says_so_first(&diff(a.clone(), b.clone()));
    assert_says_so_first(&diff(capture("cold"), b.clone()));
    assert_says_so_first(&support::inspect([a, b].concat()));
}

#[test]
fn whatever_may_hide_a_lookup_counts() {
    let old_note = "whymiss_capture failed in get: OSError: [Errno 28] No space left on device";
    for other in [
        file("run.rank1.zip", ""),
        file("rank1.log.xz", *b"\xfd7zXZ\0\0\x04\xe6"),
        file("long.log", "x".repeat(5 << 20) + "\n"),
        file("errors/000000.txt", old_note),
        file("errors/000000.txt", "Lookups may be missing.\nany reason"),
        file("lookups/000009/lookup.json", r#"{"framework": "jax", "ke"#),
    ] {
        assert_says_so_first(&beside_a_capture(other));
    }
    let mut workspace = support::workspace(capture("cold"), capture("warm"));
    workspace.add_unreadable(Side::B, "rank1", "Permission denied");
    assert_says_so_first(&workspace.report());
}

#[test]
fn what_can_hide_no_lookup_does_not() {
    for other in [
        file("notes.txt", "The second run was slow."),
        file("__init__.py", ""),
        file("plot.png", *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        file("launch.sh", "export XLA_FLAGS=\"--xla_dump_to=\n"),
        file(
            "errors/000000.txt",
            "whymiss_capture failed in topology.json: KeyError",
        ),
        file("errors/000000.txt", "No lookup is lost.\nany reason"),
        file("lookups/000000/other.mlirbc", *b"ML\xefR\x7f"),
    ] {
        let name = other[0].0.clone();
        let report = beside_a_capture(other);
        assert_eq!(report.verdict, Some(Verdict::Same), "{name}");
        assert!(!report.problems.is_empty(), "{name}");
    }
}

#[test]
fn a_difference_stays_a_difference() {
    let [a, b] = ["a", "b"].map(|side| files(&format!("pairs/constant/{side}/input")));
    let report = diff(a, [b, file("run.zip", "")].concat());
    assert_eq!(report.verdict, Some(Verdict::Different));
    assert_eq!(ids(&report)[1], "evidence-incomplete");

    // Run B was read whole, so it did not make the lookup that only A has.
    let mut b = unpacked("warm");
    b.retain(|(name, _)| !name.starts_with("lookups/000001"));
    let report = diff(cut("cold", b"PK\x01\x02"), b);
    assert_eq!(report.verdict, Some(Verdict::Different));
}

#[test]
fn with_no_lookup_at_all_the_advice_names_no_missing_command() {
    let mut idle = unpacked("cold");
    idle.retain(|(name, _)| name == "manifest.json");
    let finding = &diff(idle.clone(), idle).findings[0];
    assert!(finding.command.is_none() && finding.advice.contains("load a capture"));
}
