//! Runs that are large, in one file or over many.

use whymiss_limits::HEADING_LINES;
use whymiss_report::Report;

use super::{BASELINE_KEY, only};
use crate::support::*;

/// No prefix fits these keys, which is the case that invites the most searching.
#[test]
fn many_graphs_are_all_kept_and_searching_them_is_bounded() {
    let block = text("torch_xla/2.9.0/baseline/ir.txt");
    let with_key = |number: u128| block.replace(BASELINE_KEY, &format!("{number:032x}"));
    let dump: String = (0..2000).map(with_key).collect();
    let report = inspect(
        [
            only("2.9.0/baseline", &["config.json"]),
            file("ir.txt", dump),
        ]
        .concat(),
    );
    assert_eq!(report.lookups.len(), 2000);
    assert!(
        report
            .lookups
            .iter()
            .all(|it| !entry(it, "topology").source.is_firm())
    );
}

fn keys(count: u128) -> impl Iterator<Item = u128> {
    (0..count).map(|number| 1 << 127 | number)
}

fn log(name: &str, count: u128) -> Files {
    let line = |key| format!("Parameter sequence graph hash {key:x}\n");
    file(name, keys(count).map(line).collect::<String>())
}

#[track_caller]
fn assert_cut_at(report: &Report, file: &str) {
    let [problem] = &report.problems[..] else {
        panic!("{:?}", report.problems)
    };
    assert_eq!(problem.file, file);
    assert!(problem.message.contains("lookups size"), "{problem:?}");
    assert!(
        report
            .headline
            .text
            .starts_with("The evidence is incomplete.")
    );
}

#[test]
fn the_flags_that_each_graph_repeats_count_towards_it() {
    let flags: String = (0..5000).map(|it| format!("--xla_flag_{it} ")).collect();
    let config = edited(
        only("2.9.0/baseline", &["config.json"]),
        "config.json",
        |it| {
            it["env"]["XLA_FLAGS"] = flags.into();
        },
    );
    let report = inspect([config, log("stderr.log", 1000)].concat());
    assert!((100..300).contains(&report.lookups.len()));
    assert_cut_at(&report, "stderr.log");
}

#[test]
fn an_endless_name_is_shortened() {
    let name = format!("Graph Name: {}\nRoot Hashes", "n".repeat(100_000));
    let dump = text("torch_xla/2.9.0/baseline/ir.txt").replace("Root Hashes", &name);
    let report = inspect(file("ir.txt", dump));
    let name = only_lookup(&report).module.as_ref().unwrap();
    assert_eq!(name.chars().count(), 200);
}

#[test]
fn another_tools_tag_does_not_claim_the_rest_of_a_log() {
    let other_lines = "step 1: loss 0.5\n".repeat(HEADING_LINES.most as usize + 1);
    let log = format!("[dynamo]\n{other_lines}Graph Hash: {BASELINE_KEY}\n");
    assert_eq!(inspect(file("train.log", log)).lookups, []);
}
