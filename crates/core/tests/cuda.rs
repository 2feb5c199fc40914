//! What the real CUDA plugin wrote and hashed. `./dev real-cuda --record` makes the fixtures.

use crate::support;
use std::io::{Read, Write};

use crate::support::{Files, assert_says, bytes, diff, edited, file, finding, ids, inspect};
use flate2::write::ZlibEncoder;
use whymiss_report::{Finding, Report, Scope, Severity};

const NEWEST: &str = "cuda/0.12.1";

fn entry(folder: &str, module: &str) -> Files {
    let mut files = support::files(folder);
    files.retain(|(name, _)| name.starts_with(module));
    assert_eq!(files.len(), 1);
    files
}

/// The entry, changed inside JAX's own compression.
fn tampered(module: &str, change: impl FnOnce(&mut Vec<u8>)) -> Report {
    let (name, packed) = entry(&format!("{NEWEST}/base"), module).remove(0);
    let mut decoder = ruzstd::decoding::StreamingDecoder::new(&packed[..]).unwrap();
    let mut unpacked = Vec::new();
    decoder.read_to_end(&mut unpacked).unwrap();
    change(&mut unpacked);
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(&unpacked).unwrap();
    inspect(file(&name, encoder.finish().unwrap()))
}

fn with_config(name: &str, fixture: &str) -> Files {
    let mut files = file(name, bytes(&format!("{NEWEST}/{fixture}")));
    files.extend(support::files(&format!("{NEWEST}/config.json")));
    files
}

fn machine(name: &str) -> Files {
    with_config("topology.json", &format!("topologies/{name}.json"))
}

fn kernel(name: &str) -> Files {
    with_config("module.mlirbc", &format!("kernels/{name}.mlirbc"))
}

#[track_caller]
fn only_cause(report: &Report) -> &Finding {
    let findings = report.findings.iter();
    let causes: Vec<_> = findings
        .filter(|it| it.severity == Severity::Cause)
        .collect();
    assert_eq!(causes.len(), 1, "{:#?}", report.findings);
    causes[0]
}

#[test]
fn entries_of_each_layout_are_read_whole() {
    for release in ["0.10.2", "0.11.2", "0.12.1"] {
        for module in ["jit_activation", "jit_biased"] {
            if module == "jit_biased" && !NEWEST.ends_with(release) {
                continue;
            }
            let report = inspect(entry(&format!("cuda/{release}/base"), module));
            assert_eq!((ids(&report), &report.problems), (vec![], &vec![]));
            let entries = report.lookups[0].entries.iter();
            let names: Vec<_> = entries.map(|it| it.name.as_str()).collect();
            assert_eq!(names, ["computation", "compile_options"], "{release}");
        }
    }
}

#[test]
fn two_entries_give_the_one_cause() {
    for (module, other, id, words) in [
        ("jit_activation", "scaled", "entry-program-differs", "7.0"),
        ("jit_triton", "scaled", "kernel-changed", "2.0 became 7.0"),
        ("jit_triton", "moved", "kernel-moved", "job.py:"),
    ] {
        let [a, b] = ["base", other].map(|run| entry(&format!("{NEWEST}/{run}"), module));
        let report = diff(a, b);
        assert_eq!(ids(&report), [id]);
        assert_eq!(
            only_cause(&report)
                .evidence
                .iter()
                .filter(|it| it.a.is_some())
                .count(),
            1
        );
        assert_says(&report, id, &[words]);
    }
}

#[test]
fn each_of_several_pairs_names_its_cause_as_one_of_a_comparison() {
    let [a, b] = ["base", "scaled"].map(|run| support::files(&format!("{NEWEST}/{run}")));
    let report = diff(a, b);
    let findings = report.pairs.iter().flat_map(|it| &it.findings);
    assert_eq!(
        Vec::from_iter(findings.map(|it| (&*it.id, it.scope))),
        ["entry-program-differs", "kernel-changed"].map(|id| (id, Scope::Comparison))
    );
}

#[test]
fn records_that_end_early_are_damage() {
    for kept in [400, 3000, 65_536 + 200] {
        let report = tampered("jit_biased", |entry| {
            assert!(entry.len() > kept);
            entry.truncate(kept);
        });
        assert_says(&report, "damaged-entry", &["cut short"]);
    }
}

#[test]
fn an_unknown_layout_is_not_called_damaged() {
    let find = |entry: &[u8]| entry.windows(2).position(|it| it == [0x83, 0xaf]).unwrap();
    // The signature, then the first chunk's kind and its compression.
    for offset in [0, 88, 104] {
        let report = tampered("jit_activation", |entry| {
            let start = find(entry);
            entry[start + offset] = b'b';
        });
        assert_eq!(ids(&report), ["entry-partly-read"]);
        assert_says(&report, "entry-partly-read", &["not understood"]);
        assert!(!format!("{:?}", report.findings).contains("damaged"));
    }
}

#[test]
fn a_topology_diff_names_what_differs_and_nothing_else() {
    for (other, id, words, fields, advice) in [
        (
            "8-gpus",
            "device-count-changed",
            "from 1 GPU to 8 GPUs.",
            "num_devices_per_host",
            "CUDA_VISIBLE_DEVICES",
        ),
        (
            "2-hosts",
            "device-count-changed",
            "8 GPUs on 2 hosts",
            "num_hosts_per_partition num_devices_per_host",
            "hosts",
        ),
        (
            "driver",
            "gpu-software-changed",
            "driver went from 13.0.0 to 13.1.0",
            "driver_version",
            "NVIDIA driver",
        ),
        (
            "runtime",
            "gpu-software-changed",
            "runtime went from 12.8.0 to 12.9.0",
            "runtime_version",
            "Pin the CUDA runtime",
        ),
        (
            "cudnn",
            "gpu-software-changed",
            "cuDNN went from 9.10.0 to 9.12.0",
            "dnn_version",
            "Pin cuDNN",
        ),
        (
            "memory",
            "topology-changed",
            "differs in device_memory_size.",
            "device_memory_size",
            "same kind",
        ),
        (
            "model",
            "device-kind-changed",
            "NVIDIA H200",
            "",
            "each kind",
        ),
    ] {
        let report = diff(machine("base"), machine(other));
        let cause = only_cause(&report);
        let changed = cause
            .evidence
            .iter()
            .filter(|it| it.a.is_some() || it.b.is_some());
        let labels: Vec<_> = changed.map(|it| it.label.as_str()).collect();
        assert_eq!((cause.id.as_str(), labels.join(" ").as_str()), (id, fields));
        assert!(
            cause.summary.contains(words) && cause.advice.contains(advice),
            "{cause:#?}"
        );
    }
}

#[test]
fn a_kernel_that_moved_is_told_from_one_that_changed() {
    for (name, language, cure) in [
        (
            "triton",
            "Triton",
            "Set JAX_TRACEBACK_IN_LOCATIONS_LIMIT=0 in",
        ),
        (
            "mosaic_gpu",
            "Mosaic GPU",
            "Call jax.extend.source_info_util.register_exclusion(",
        ),
    ] {
        let against = |run| {
            diff(
                kernel(&format!("{name}.base")),
                kernel(&format!("{name}.{run}")),
            )
        };
        let moved = against("moved");
        assert!(only_cause(&moved).advice.starts_with(cure));
        assert_says(&moved, "kernel-moved", &[language, "job.py:"]);
        let changed = against("scaled");
        assert!(!only_cause(&changed).advice.contains("TRACEBACK"));
        assert_says(&changed, "kernel-changed", &[language, "2.0 became 7.0"]);
    }
    let report = diff(kernel("triton.base"), kernel("triton.warps"));
    assert_says(&report, "kernel-changed", &["in num_warps, 4 became 8"]);
}

#[test]
fn the_cure_for_a_moved_kernel_fits_the_settings() {
    let [a, b] = ["triton.base", "triton.moved"].map(|name| {
        edited(kernel(name), "config.json", |config| {
            config["config"]["jax_include_full_tracebacks_in_locations"] = false.into();
        })
    });
    let report = diff(a, b);
    let advice = &finding(&report, "kernel-moved").advice;
    assert!(advice.contains("JAX_INCLUDE_FULL_TRACEBACKS_IN_LOCATIONS=true"));
}
