//! What the first release stored still opens, and its JSON report is still there in today's.

use serde_json::Value;
use whymiss_report::{Report, Source};

use crate::support::{self, files, only_lookup};

/// Wording may improve. Ids, names, digests and the shape of everything may not change.
const PROSE: [&str; 8] = [
    "advice",
    "consequences",
    "evidence",
    "headline",
    "note",
    "reason",
    "summary",
    "warning",
];

#[track_caller]
fn assert_kept(released: &Value, now: &Value, path: &str, is_prose: bool) {
    match (released, now) {
        (Value::Object(released), Value::Object(now)) => {
            for (name, value) in released {
                let (path, is_prose) = (
                    format!("{path}.{name}"),
                    is_prose || PROSE.contains(&&**name),
                );
                let now = now.get(name).unwrap_or_else(|| panic!("{path} is gone"));
                assert_kept(value, now, &path, is_prose);
            }
        }
        (Value::Array(released), Value::Array(now)) => {
            assert!(now.len() >= released.len(), "{path} is shorter");
            for (index, (released, now)) in released.iter().zip(now).enumerate() {
                assert_kept(released, now, &format!("{path}[{index}]"), is_prose);
            }
        }
        (Value::String(_), Value::String(_)) if is_prose => {}
        _ => assert_eq!(released, now, "{path}"),
    }
}

#[test]
fn the_report_keeps_every_field() {
    let report = support::diff(files("format-1/a.zip"), files("format-1/b.zip"));
    let now = serde_json::to_value(report).unwrap();
    let mut released = support::json("format-1/report.json");
    // Notes come and go with the wording of the headline.
    released["findings"]
        .as_array_mut()
        .unwrap()
        .retain(|it| it["severity"] != "note");
    assert_kept(&released, &now, "", false);
}

#[test]
fn a_stored_report_can_be_read() {
    let report: Report = serde_json::from_value(support::json("format-1/report.json")).unwrap();
    assert_eq!(report.lookups.len(), 4);
}

#[test]
fn a_stored_config_and_topology_give_the_key_that_jax_computed() {
    let mut inputs = support::unzipped("format-1/a.zip");
    let is_input =
        |name: &str| name.ends_with("0/module.mlirbc") || name.ends_with("0/compile_options.pb");
    inputs.retain(|(name, _)| is_input(name));
    for name in ["config.json", "topology.json"] {
        let path = format!("lookups/000000/{name}");
        inputs.push((path, support::bytes(&format!("format-1/{name}"))));
    }
    let report = support::inspect(inputs);
    let members = support::unzipped("format-1/a.zip");
    let (_, record) = members
        .iter()
        .find(|it| it.0.ends_with("0/lookup.json"))
        .unwrap();
    let record: Value = serde_json::from_slice(record).unwrap();
    let lookup = only_lookup(&report);
    assert_eq!(
        (lookup.key.as_deref(), lookup.key_source),
        (record["key"].as_str(), Source::Recomputed)
    );
}

#[test]
fn a_capture_that_has_its_calls_among_its_lookups_keeps_their_names_and_times() {
    let report = support::inspect(files("format-1/with-calls.zip"));
    support::assert_says(
        &report,
        "argument-type-changed",
        &[
            "step compiled 3 times",
            "tokens: f32[17,8] → f32[23,8] → f32[29,8]",
            "ends.py:18",
        ],
    );
    assert!(
        report.functions[0].phases.each()[..3]
            .iter()
            .all(Option::is_some)
    );
    assert_eq!(report.runs[0].end, whymiss_report::End::Unknown);
}
