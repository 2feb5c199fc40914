//! Captures of format 1, as the script wrote them under real JAX. They must open for ever.

use serde_json::json;
use whymiss_report::{Outcome, Source, Verdict, Verification};

use crate::support::{self, Files, edited, finding, inspect};

const FIRST_CONFIG: &str = "lookups/000000/config.json";

pub fn capture(name: &str) -> Files {
    vec![(
        format!("{name}.zip"),
        support::bytes(&format!("captures/jax-0.12.1-{name}.zip")),
    )]
}

pub fn unpacked(name: &str) -> Files {
    support::unzipped(&format!("captures/jax-0.12.1-{name}.zip"))
}

#[test]
fn every_lookup_is_verified_against_jax() {
    for files in [capture("cold"), unpacked("cold")] {
        let report = inspect(files);
        assert!(report.problems.is_empty() && !report.lookups.is_empty());
        for lookup in report.lookups {
            assert_eq!(lookup.verification, Some(Verification::Verified));
            assert_eq!(lookup.key_source, Source::Recomputed);
        }
    }
}

#[test]
fn two_captures_on_one_side_are_compared_unasked() {
    let report = inspect([capture("cold"), capture("warm")].concat());
    assert_eq!(report.verdict, Some(Verdict::Same));
    assert!(
        report
            .lookups
            .iter()
            .any(|lookup| lookup.outcome == Outcome::Hit)
    );
}

#[test]
fn without_the_model_the_program_is_taken_on_trust() {
    let lookup = &inspect(capture("no-ir")).lookups[0];
    assert_eq!(lookup.entry("computation").unwrap().source, Source::Logged);
    assert_eq!(
        lookup.entry("compile_options").unwrap().source,
        Source::Recomputed
    );
    assert_eq!(
        (lookup.key_source, lookup.verification),
        (Source::Logged, Some(Verification::Partial))
    );
}

#[test]
fn what_cannot_be_recomputed_falls_back_on_the_stored_bytes() {
    let key = inspect(capture("cold")).lookups.remove(0).key;
    let files = edited(unpacked("cold"), FIRST_CONFIG, |it| {
        it["custom_hook"] = json!("not what JAX saw")
    });
    let report = inspect(files);
    let lookup = &report.lookups[0];
    assert_eq!(
        lookup.entry("custom_hook").unwrap().source,
        Source::Captured
    );
    assert_eq!((&lookup.key, lookup.key_source), (&key, Source::Captured));
    assert_eq!(lookup.verification, Some(Verification::Disagrees));
    assert!(
        finding(&report, "record-disagrees")
            .summary
            .contains("custom_hook")
    );
}

#[test]
fn a_killed_job_leaves_its_first_lookups() {
    let mut files = capture("cold");
    let whole = inspect(files.clone());
    let bytes = &mut files[0].1;
    let directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes.truncate(directory - 20);
    assert_eq!(inspect(files).lookups[0], whole.lookups[0]);
}

#[test]
fn a_later_format_asks_for_an_upgrade() {
    let report = inspect(edited(unpacked("cold"), "manifest.json", |it| {
        it["format"] = json!(3)
    }));
    assert!(report.problems[0].message.contains("upgrade whymiss"));
}
