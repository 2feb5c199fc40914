use serde_json::json;

use super::{input, true_key};
use crate::support::{Files, edited, finding, inspect, only_lookup};

const CASE: &str = "keys/0.12.1-cpu/affine";

fn replaced(name: &str, replace: impl Fn(&[u8]) -> Vec<u8>) -> Files {
    let mut files = input(CASE);
    let (_, bytes) = files.iter_mut().find(|(known, _)| known == name).unwrap();
    *bytes = replace(bytes);
    files
}

#[track_caller]
fn only_problem(files: Files, name: &str) -> String {
    let report = inspect(files);
    assert_eq!(
        report
            .problems
            .iter()
            .map(|it| it.file.as_str())
            .collect::<Vec<_>>(),
        [name]
    );
    assert!(
        only_lookup(&report)
            .entries
            .iter()
            .any(|entry| entry.digest.is_some())
    );
    report.problems[0].message.clone()
}

#[test]
fn an_empty_cut_or_foreign_file_is_named_and_the_rest_stay() {
    for (name, _) in input(CASE) {
        assert_eq!(
            only_problem(replaced(&name, |_| Vec::new()), &name),
            "the file is empty"
        );
        let cut = only_problem(
            replaced(&name, |bytes| bytes[..bytes.len() / 2].to_vec()),
            &name,
        );
        assert!(cut.contains("byte "), "{name}: {cut}");
        let image = only_problem(
            replaced(&name, |_| b"\x89PNG\r\n\x1a\n\0\0\0\r".to_vec()),
            &name,
        );
        assert!(
            image.contains("PNG image") && image.contains("whymiss reads"),
            "{image}"
        );
    }
}

#[test]
fn a_json_error_names_its_path() {
    for (name, pointer, value, path) in [
        (
            "topology.json",
            "/devices/0/id",
            json!("zero"),
            "$.devices[0].id",
        ),
        (
            "topology.json",
            "/fingerprint",
            json!("12ab"),
            "$.fingerprint",
        ),
        (
            "topology.json",
            "/serialized",
            json!("not base64!"),
            "$.serialized",
        ),
        (
            "config.json",
            "/env/XLA_FLAGS",
            json!(["--a"]),
            "$.env.XLA_FLAGS",
        ),
        (
            "config.json",
            "/jax_version",
            json!("latest"),
            "$.jax_version",
        ),
        (
            "config.json",
            "/ignore_callbacks",
            json!("some"),
            "$.ignore_callbacks",
        ),
    ] {
        let files = edited(input(CASE), name, |it| {
            *it.pointer_mut(pointer).unwrap() = value
        });
        let message = only_problem(files, name);
        assert!(message.contains(&format!("at {path}: ")), "{message}");
    }
}

#[test]
fn json_that_was_saved_on_windows_gives_the_same_key() {
    let text = |bytes: &[u8]| {
        format!(
            "\u{feff}{}",
            String::from_utf8_lossy(bytes).replace('\n', "\r\n")
        )
    };
    let wide = |bytes: &[u8], order: fn(u16) -> [u8; 2], skip| {
        text(bytes)
            .encode_utf16()
            .skip(skip)
            .flat_map(order)
            .collect()
    };
    for name in ["config.json", "topology.json"] {
        for files in [
            replaced(name, |bytes| text(bytes).into_bytes()),
            replaced(name, |bytes| wide(bytes, u16::to_le_bytes, 0)),
            replaced(name, |bytes| wide(bytes, u16::to_be_bytes, 0)),
            replaced(name, |bytes| wide(bytes, u16::to_le_bytes, 1)),
        ] {
            assert_eq!(only_lookup(&inspect(files)).key, true_key(CASE));
        }
    }
}

#[test]
fn bytecode_of_another_release_is_called_out() {
    let old = crate::support::bytes("keys/0.4.30-cpu/indexing/input/module.mlirbc");
    let report = inspect(replaced("module.mlirbc", |_| old.clone()));
    assert!(
        finding(&report, "files-do-not-match")
            .summary
            .contains("0.12.1")
    );
}
