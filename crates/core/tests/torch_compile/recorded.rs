//! Each recording's planted cause, with torch's own counts and keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use whymiss_report::{Report, Severity};

use super::fixture;
use crate::support::{self, causes, said};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    /// Words of the first finding, with `|` between spellings. With none, the job is healthy.
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    compiles: BTreeMap<String, u64>,
    #[serde(default)]
    keys: Vec<String>,
}

fn report_of(name: &str) -> Report {
    match name.starts_with("launches") {
        true => support::diff(
            fixture(&format!("{name}/a.trace.zst")),
            fixture(&format!("{name}/b.trace.zst")),
        ),
        false => support::inspect(fixture(name)),
    }
}

#[test]
fn each_recording_gets_its_cause_and_no_other() {
    let cases: BTreeMap<String, Expected> =
        serde_json::from_value(support::json("torch_compile/expected.json")).unwrap();
    for (name, expected) in cases {
        let report = report_of(&name);
        assert_eq!(report.problems, [], "{name}");
        assert_eq!(
            causes(&report).len(),
            usize::from(!expected.says.is_empty()),
            "{name}: {:?}",
            causes(&report)
        );
        for words in &expected.says {
            let text = said(&report.findings[0]).to_lowercase();
            assert!(
                words.to_lowercase().split('|').any(|it| text.contains(it)),
                "{name} lacks {words}: {text}"
            );
        }
        for (function, count) in expected.compiles {
            assert_eq!(
                report
                    .functions
                    .iter()
                    .find(|it| it.name == function)
                    .unwrap()
                    .compiles,
                count,
                "{name}"
            );
        }
        if !expected.keys.is_empty() {
            assert_eq!(
                Vec::from_iter(report.lookups.iter().filter_map(|it| it.key.clone())),
                expected.keys,
                "{name}"
            );
        }
    }
}

#[test]
fn a_trace_names_all_that_changed_where_torch_names_one_thing() {
    let report = report_of("recompiles/hidden-second-cause.trace.zst");
    support::assert_says(
        &report,
        "size-changed",
        &["x: f32[4] → f64[6]", "mode: 'a' → 'b'", "Cast it"],
    );
}

#[test]
fn each_function_of_a_mixed_job_gets_its_own_reason() {
    for name in ["real/mixed.trace.zst", "real/mixed.log"] {
        let report = report_of(name);
        let blamed = report
            .findings
            .iter()
            .filter(|it| it.severity != Severity::Note);
        let ids =
            BTreeMap::from_iter(blamed.map(|it| (it.summary.split(' ').next().unwrap(), &*it.id)));
        for (function, id) in [
            ("by_function", Some("object-changed")),
            ("by_identity", Some("object-changed")),
            ("by_dead", Some("object-changed")),
            ("by_grad", Some("requires-grad-changed")),
            ("by_key", Some("container-changed")),
            ("by_none", Some("container-changed")),
            ("by_rank", Some("size-changed")),
            ("by_branch", Some("size-changed")),
            ("by_range", Some("python-value-changed")),
            ("by_global", Some("python-value-changed")),
            ("by_autocast", Some("global-state-changed")),
            ("by_alias", Some("guard-failed")),
            ("by_int", None),
            ("by_float", None),
            ("by_dims", None),
        ] {
            assert_eq!(ids.get(function).copied(), id, "{function} in {name}");
        }
    }
}

#[test]
fn a_language_model_is_told_in_its_users_names() {
    let report = report_of("real/generate.trace.zst");
    let words = [
        "forward compiled 8 times",
        "cache.layers[0].keys",
        "uncompiled",
        "generate.py:9",
        "cache_implementation",
    ];
    support::assert_says(&report, "size-changed", &words);
}

#[test]
fn a_rate_that_turns_dynamic_is_no_cause() {
    assert_eq!(causes(&report_of("real/optimizer.trace.zst")), [""; 0]);
}

#[test]
fn the_one_rank_that_recompiles_is_named() {
    let report = report_of("real/ranks");
    assert_eq!(report.runs.len(), 1);
    support::assert_says(
        &report,
        "size-changed",
        &["On rank 1 alone, forward compiled 3 times"],
    );
}

#[test]
fn a_cure_is_called_fixed() {
    let report = support::diff(
        fixture("captures/ragged.zip"),
        fixture("captures/ragged-cured.zip"),
    );
    support::assert_says(&report, "fixed", &["Fixed: step now compiles once"]);
}

/// A generator feeds a deeper critic, so torch's own reason is that `requires_grad` differs.
#[test]
fn two_models_that_share_a_frame_are_no_recompile() {
    let report = support::inspect(fixture("captures/two-models.zip"));
    assert_eq!(report.functions[0].compiles, 2);
    assert_eq!(support::ids(&report), [""; 0]);
}
