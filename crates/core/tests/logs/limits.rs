//! More lookups than whymiss keeps.

use whymiss_limits::LOOKUPS_SIZE;

use whymiss_report::{Subject, Topic};

use super::*;

fn hits(numbers: impl Iterator<Item = u64>) -> String {
    let hit = |number| format!("Cache hit for key: 'jit_f-{number:064x}'\n");
    numbers.map(hit).collect()
}

#[track_caller]
fn assert_only_problem(report: &Report, file: &str, limit: &str) {
    let [problem] = &report.problems[..] else {
        panic!("{:?}", report.problems)
    };
    assert_eq!(problem.file, file);
    let words = format!("over the \"{limit}\" limit");
    assert!(problem.message.contains(&words), "{}", problem.message);
    let is_incomplete = report
        .headline
        .text
        .starts_with("The evidence is incomplete.");
    assert_eq!(is_incomplete, problem.message.contains("left out"));
}

#[track_caller]
fn assert_has_the_first(report: &Report, count: u64) {
    assert_eq!(report.lookups.len() as u64, count);
    let last = &report.lookups.last().unwrap().key;
    assert_eq!(*last, Some(format!("jit_f-{:064x}", count - 1)));
}

#[test]
fn flags_that_every_lookup_repeats_are_listed_only_so_often() {
    let flag = format!("--xla_run_name={}", "a".repeat(1 << 20));
    let config = serde_json::json!({"jax_version": "0.7.0", "env": {"LIBTPU_INIT_ARGS": flag}});
    let count = (LOOKUPS_SIZE.most >> 20) + 10;
    let files = [
        file("config.json", config.to_string()),
        file("run.log", hits(0..count)),
    ];
    let workspace = support::workspace(files.concat(), Vec::new());
    let report = workspace.report();
    assert_has_the_first(&report, count);
    assert_only_problem(&report, "run.log", "lookups size");
    let (first, last) = (&report.lookups[0], report.lookups.last().unwrap());
    assert_eq!((first.flags.len(), last.flags.len()), (1, 0));
    let opened = workspace.sections(&Topic::Entry {
        subject: Subject {
            a: last.id,
            b: None,
        },
        name: "XLA flags".into(),
    });
    assert!(opened[0].rows[0].cells[1] == flag);
}
