use serde_json::Value;
use whymiss_report::{Edit, Lookup, LookupId, Setting, Source};

use super::{input, true_key};
use crate::support::{self, names, workspace};

fn predict(case: &str, setting: Setting, value: Option<&str>) -> Lookup {
    let edit = Edit {
        setting,
        value: value.map(str::to_owned),
    };
    let comparison = workspace(input(case), Vec::new()).predict(LookupId(0), &[edit]);
    comparison.unwrap().b.unwrap()
}

fn variable(name: &str) -> Setting {
    Setting::Variable(name.into())
}

#[test]
fn a_changed_variable_gives_the_key_of_the_real_rerun_both_ways() {
    let pairs = [
        "cache-dir-moved",
        "cache-dir-moved-fixed",
        "device-count",
        "profile-version",
    ];
    let flag_pairs = names("pairs")
        .into_iter()
        .filter(|it| it.starts_with("flag-") && it != "flag-in-argv");
    for pair in flag_pairs.chain(pairs.map(String::from)) {
        for [from, to] in
            [["a", "b"], ["b", "a"]].map(|sides| sides.map(|it| format!("pairs/{pair}/{it}")))
        {
            let [old, new] = [&from, &to]
                .map(|it| support::json(&format!("{it}/input/config.json"))["env"].clone());
            let mut names = [&old, &new]
                .into_iter()
                .flat_map(|env| env.as_object().unwrap().keys());
            let name = names.find(|&name| old[name] != new[name]).unwrap();
            let rerun = predict(&from, variable(name), new[name].as_str());
            assert_eq!(
                (rerun.key, rerun.key_source),
                (true_key(&to), Source::Predicted),
                "{from}"
            );
        }
    }
}

#[test]
fn the_other_settings_give_the_key_of_the_real_rerun() {
    for (pair, name) in [
        ("custom-hook", "custom_hook"),
        ("no-zstandard", "compression"),
    ] {
        let value = support::json(&format!("pairs/{pair}/b/input/config.json"))[name].clone();
        let rerun = predict(
            &format!("pairs/{pair}/a"),
            Setting::Option(name.into()),
            value.as_str(),
        );
        assert_eq!(rerun.key, true_key(&format!("pairs/{pair}/b")));
    }
}

#[test]
fn an_edited_topology_gives_the_key_of_the_real_rerun() {
    for pair in ["device-count", "other-device"] {
        let setting = Setting::Document("topology.json".into());
        let controls =
            workspace(input(&format!("pairs/{pair}/b")), Vec::new()).controls(LookupId(0));
        let text = controls
            .into_iter()
            .find(|it| it.setting == setting)
            .unwrap()
            .value;
        let rerun = predict(&format!("pairs/{pair}/a"), setting, text.as_deref());
        assert_eq!(rerun.key, true_key(&format!("pairs/{pair}/b")), "{pair}");
    }
}

#[test]
fn what_cannot_be_known_has_no_digest() {
    let mut tpu: Value = support::json("keys/0.12.1-tpu/pallas/input/topology.json");
    tpu["devices"][0]["kind"] = "TPU v6 lite".into();
    let flags = variable("XLA_FLAGS");
    for (case, setting, value, entry) in [
        (
            "pairs/constant/a",
            variable("JAX_ENABLE_X64"),
            "1",
            "computation",
        ),
        (
            "pairs/constant/a",
            flags.clone(),
            "--xla_no_such_flag=1",
            "compile_options",
        ),
        (
            "pairs/constant/a",
            variable("CUDA_VISIBLE_DEVICES"),
            "0",
            "accelerator_config",
        ),
        (
            "keys/0.12.1-cpu/sharded",
            flags,
            "--xla_force_host_platform_device_count=16",
            "computation",
        ),
        (
            "keys/0.12.1-tpu/pallas",
            Setting::Document("topology.json".into()),
            &tpu.to_string(),
            "accelerator_config",
        ),
    ] {
        let rerun = predict(case, setting, Some(value));
        let entry = rerun.entry(entry).unwrap();
        assert!(
            entry.digest.is_none() && entry.note.is_some() && rerun.key.is_none(),
            "{value}"
        );
    }
}

#[test]
fn a_bad_edit_names_the_setting_and_the_cause() {
    let mut workspace = workspace(input("pairs/constant/a"), Vec::new());
    let mut refusal = |setting, value: &str| {
        let edit = Edit {
            setting,
            value: Some(value.into()),
        };
        let problem = workspace.predict(LookupId(0), &[edit]).unwrap_err();
        format!("{}: {}", problem.file, problem.message)
    };
    assert_eq!(
        refusal(variable("JAX_ENABLE_X64"), "maybe"),
        "JAX_ENABLE_X64: JAX 0.12.1 refuses the value \"maybe\""
    );
    let topology = Setting::Document("topology.json".into());
    let recorded = support::text("pairs/constant/a/input/topology.json");
    for (text, reason) in [
        (String::new(), "it is empty"),
        (
            "{\n\"platform\": 3}".into(),
            "line 2: found integer `3`, but text in double quotes is needed",
        ),
        (
            recorded.replace("\"kind\"", "\"kinds\""),
            "there is no key \"kinds\"",
        ),
        (
            recorded.replacen("\"id\": 0", "\"id\": -1", 1),
            "device -1 of process 0 cannot exist",
        ),
    ] {
        let message = refusal(topology.clone(), &text);
        assert!(
            message.starts_with("topology.json: ") && message.contains(reason),
            "{message}"
        );
    }
}

#[test]
fn an_edit_whose_effect_is_unknown_is_not_called_harmless() {
    for (name, value) in [
        ("XLA_FLAGS", "--xla_force_host_platform_device_count=4"),
        ("JAX_OPTIMIZATION_LEVEL", "bad"),
    ] {
        let edit = Edit {
            setting: variable(name),
            value: Some(value.into()),
        };
        let report = workspace(input("pairs/renamed/a"), Vec::new()).report_if(&[edit]);
        let ids = support::ids(&report);
        assert!(ids.contains(&"cannot-predict"), "{ids:?}");
        assert!(
            !ids.contains(&"difference-ignored") && !ids.contains(&"cannot-tell"),
            "{ids:?}"
        );
    }
}

#[test]
fn an_edit_of_both_runs_can_make_their_keys_agree() {
    let [a, b] = ["a", "b"].map(|side| input(&format!("pairs/cache-dir-moved/{side}")));
    let edit = Edit {
        setting: Setting::Option("jax_compilation_cache_dir".into()),
        value: Some("/home/user/jax-cache".into()),
    };
    let predicted = workspace(a, b)
        .predict_both([LookupId(0), LookupId(1)], &[edit])
        .unwrap();
    let expected = true_key("pairs/cache-dir-moved/a");
    assert_eq!(
        [predicted.a.key, predicted.b.unwrap().key],
        [expected.clone(), expected]
    );
}

fn edit(setting: Setting, value: &str) -> Edit {
    let value = Some(value.into());
    Edit { setting, value }
}

fn topology_of(case: &str) -> Edit {
    let text = support::text(&format!("{case}/input/topology.json"));
    edit(Setting::Document("topology.json".into()), &text)
}

#[test]
fn every_recorded_topology_can_be_pasted() {
    let within = |folder: String| {
        names(&folder)
            .into_iter()
            .map(move |it| format!("{folder}/{it}"))
    };
    let cases = ["keys", "pairs"]
        .into_iter()
        .flat_map(|it| within(it.into()))
        .flat_map(within);
    let has_topology = |case: &String| {
        support::repository(&format!("tests/fixtures/{case}/input/topology.json")).exists()
    };
    let cases = Vec::from_iter(cases.filter(has_topology));
    assert!(cases.len() > 50);
    for case in cases {
        let mut workspace = workspace(input(&case), Vec::new());
        let rerun = workspace.predict(LookupId(0), &[topology_of(&case)]);
        assert_eq!(rerun.unwrap().b.unwrap().key, true_key(&case), "{case}");
    }
    let other = workspace(input("pairs/device-count/a"), Vec::new())
        .predict(LookupId(0), &[topology_of("pairs/device-count/b")]);
    assert_eq!(
        other.unwrap().b.unwrap().key,
        true_key("pairs/device-count/b")
    );
}

#[test]
fn a_flag_that_overrides_an_edited_topology_says_so() {
    let flag = edit(
        variable("XLA_FLAGS"),
        "--xla_force_host_platform_device_count=4",
    );
    let report = workspace(input("pairs/device-count/a"), Vec::new())
        .report_if(&[topology_of("pairs/device-count/b"), flag]);
    support::assert_says(
        &report,
        "edit-has-no-effect",
        &["4 CPU devices", "the 2 in"],
    );
}

#[test]
fn turning_the_cache_off_is_not_called_the_same_key() {
    let directory = Edit {
        setting: variable("JAX_COMPILATION_CACHE_DIR"),
        value: None,
    };
    for off in [
        edit(variable("JAX_ENABLE_COMPILATION_CACHE"), "false"),
        directory,
    ] {
        let report =
            workspace(input("pairs/cache-dir-moved-fixed/a"), Vec::new()).report_if(&[off]);
        let ids = support::ids(&report);
        assert!(
            ids.contains(&"cache-turned-off") && !ids.contains(&"same-key"),
            "{ids:?}"
        );
    }
}
