//! Keys and digests, against those that torch gave.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use whymiss_report::{Edit, Lookup, Report, Setting, Source, Verification};

use super::fixture;
use crate::support::{self, descendants, only_lookup};

#[derive(Deserialize)]
struct Truth {
    key: String,
    /// The first ten digits of each.
    digests: BTreeSet<String>,
    #[serde(default)]
    predict: BTreeMap<String, String>,
    predicted: Option<String>,
}

fn report_if(name: &str, setting: Setting, value: &str) -> Report {
    support::workspace(fixture(name), Vec::new()).report_if(&[Edit {
        setting,
        value: Some(value.into()),
    }])
}

fn keys(lookups: &[Lookup]) -> Vec<Option<&str>> {
    lookups.iter().map(|it| it.key.as_deref()).collect()
}

#[test]
fn bytes_give_the_key_every_digest_and_a_reruns_key() {
    let truths: BTreeMap<String, Truth> =
        serde_json::from_value(support::json("torch_compile/keys/truth.json")).unwrap();
    for (name, truth) in truths {
        let name = format!("keys/{name}.gz");
        let report = support::inspect(fixture(&name));
        let lookup = only_lookup(&report);
        assert_eq!(lookup.key, Some(truth.key));
        let leaves = descendants(&lookup.entries)
            .into_iter()
            .filter(|it| it.children.is_empty());
        assert_eq!(
            BTreeSet::from_iter(leaves.map(|it| it.digest.as_ref().unwrap()[..10].to_owned())),
            truth.digests
        );
        for (variable, value) in truth.predict {
            assert_eq!(
                only_lookup(&report_if(&name, Setting::Variable(variable), &value)).key,
                truth.predicted
            );
        }
    }
}

#[test]
fn both_keys_of_a_capture_are_predicted() {
    let real = support::inspect(fixture("captures/flag-b.zip"));
    assert!(
        real.lookups
            .iter()
            .all(|it| it.verification == Some(Verification::Verified))
    );
    let predicted = report_if(
        "captures/flag-a.zip",
        Setting::Option("debug".into()),
        "True",
    );
    assert_eq!(keys(&predicted.lookups), keys(&real.lookups));
    support::assert_says(
        &predicted,
        "config-flag-changed",
        &["cannot change the code"],
    );
}

#[test]
fn a_flag_of_functorch_changes_one_key() {
    let real = support::diff(
        fixture("launches/functorch-flag/a.trace.zst"),
        fixture("launches/functorch-flag/b.trace.zst"),
    );
    let predicted = report_if(
        "keys/functorch-flag-aot-debug-b-a.gz",
        Setting::Option("cse".into()),
        "True",
    );
    assert_eq!(only_lookup(&predicted).key, real.lookups[0].key);
}

#[test]
fn a_flag_of_functorch_is_not_predicted_from_a_trace() {
    let name = "launches/threads-2.8/a.trace.zst";
    let before = support::inspect(fixture(name));
    let after = report_if(name, Setting::Variable("AOT_PARTITIONER_DEBUG".into()), "1");
    assert_eq!(keys(&after.lookups), [keys(&before.lookups)[0], None]);
    assert!(after.problems[0].message.contains("a capture has them"));
}

#[test]
fn what_is_not_known_is_not_predicted() {
    for variable in [
        "TORCH_SOMETHING_NEW",
        "OMP_NUM_THREADS",
        "INDUCTOR_PROVENANCE",
        "TORCHINDUCTOR_NUMERICS",
        "TORCHINDUCTOR_CPP_WRAPPER",
        "TORCHINDUCTOR_CPP_DYNAMIC_THREADS",
        "TORCHINDUCTOR_CUDAGRAPHS",
        "TORCHINDUCTOR_LITE_MODE",
    ] {
        let report = report_if(
            "keys/inductor-env-a-f.gz",
            Setting::Variable(variable.into()),
            "1",
        );
        assert_eq!(
            (keys(&report.lookups), report.problems.len()),
            (vec![None], 1),
            "{variable}"
        );
    }
    let before = support::inspect(fixture("keys/inductor-env-a-f.gz"));
    let after = report_if(
        "keys/inductor-env-a-f.gz",
        Setting::Variable("TORCHINDUCTOR_COMPILE_THREADS".into()),
        "1",
    );
    assert_eq!(keys(&after.lookups), keys(&before.lookups));
}

#[test]
fn flags_have_their_reasons() {
    let report = support::inspect(fixture("keys/inductor-env-a-f.gz"));
    let flag = |start: &str| {
        only_lookup(&report)
            .flags
            .iter()
            .find(|it| it.flag.starts_with(start))
            .unwrap()
    };
    assert!(flag("epilogue_fusion=").included && flag("epilogue_fusion=").warning.is_none());
    assert!(flag("debug=").included && flag("debug=").warning.is_some());
    assert!(!flag("trace.enabled").included && flag("trace.enabled").reason.contains("`trace`"));
}

#[test]
fn a_trace_verifies_what_its_text_gives_and_labels_the_rest() {
    let report = support::inspect(fixture("launches/unchanged/a.trace.zst"));
    let lookup = &report.lookups[1];
    let source = |name| {
        descendants(&lookup.entries)
            .into_iter()
            .find(|it| it.name == name)
            .unwrap()
            .source
    };
    assert_eq!(
        [source("gm"), source("torch_version"), lookup.key_source],
        [Source::Logged; 3]
    );
    assert_eq!(
        [
            "default_dtype",
            "system_info[version]",
            "inductor_config[cpp.cxx]"
        ]
        .map(source),
        [Source::Recomputed; 3]
    );
}

#[test]
fn damaged_bytes_are_refused_with_the_place() {
    let (_, packed) = fixture("keys/inductor-env-a-f.gz").remove(0);
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut flate2::read::GzDecoder::new(&packed[..]), &mut bytes).unwrap();
    let nested = [&bytes[..70], &b"]".repeat(9000), &b"a".repeat(8999)].concat();
    for (bytes, words) in [
        (bytes[..9000].to_vec(), "the file ends"),
        (nested, "at byte"),
    ] {
        let report = support::inspect(support::file("key.bin", bytes));
        assert!(
            report.lookups.is_empty() && report.problems[0].message.contains(words),
            "{:?}",
            report.problems
        );
    }
}

#[test]
fn an_object_that_its_own_container_makes_is_printed_in_part() {
    let ops = b"\x8c\x01m\x8c\x12FxGraphHashDetails\x93)\x81}\x8c\x01a]\x94h\x00)Rasb.";
    let bytes = [b"\x80\x04\x95", &(ops.len() as u64).to_le_bytes()[..], ops].concat();
    let report = support::inspect(support::file("key.bin", bytes));
    let item = &only_lookup(&report).entries[0].children[0];
    assert!(item.summary.as_ref().unwrap().ends_with("[[…"));
}
