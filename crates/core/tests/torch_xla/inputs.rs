//! What each file gives, and how files become launches and ranks.

use whymiss_report::{Outcome, Verdict};

use super::{BASELINE_KEY, only, run};
use crate::support::*;

#[test]
fn outcomes_come_from_the_log() {
    for (name, outcome) in [
        ("2.9.0/baseline", Outcome::Miss),
        ("2.5.1/cache_hit", Outcome::Hit),
        ("2.9.0/cache_hit", Outcome::LoadFailed),
    ] {
        let outcomes: Vec<_> = inspect(run(name))
            .lookups
            .iter()
            .map(|it| it.outcome)
            .collect();
        assert_eq!(outcomes, [outcome], "{name}");
    }
    assert_says(
        &inspect(run("2.9.0/cache_hit")),
        "torch-load-failed",
        &["UNIMPLEMENTED"],
    );
}

#[test]
fn any_one_input_gives_the_key() {
    let log = text("torch_xla/2.9.0/baseline/stderr.log");
    let analysis: String = log
        .split_inclusive('\n')
        .filter(|it| it.contains("Analysis"))
        .collect();
    let name = "181859194663687692706525739851476470497";
    for files in [
        only("2.9.0/baseline", &["ir.txt"]),
        only("2.9.0/baseline", &["stderr.log"]),
        only("2.9.0/baseline", &["cache_listing.txt"]),
        file("debug.txt", analysis),
        file(
            "ls.txt",
            format!("total 8\n-rw-r--r-- 1 me me 4800 Dec 25 11:36 {name}\n"),
        ),
        file(name, [0, 1, 2]),
    ] {
        let report = inspect(files);
        let keys: Vec<_> = report.lookups.iter().map(|it| it.key.as_deref()).collect();
        assert_eq!(keys, [Some(BASELINE_KEY)]);
    }
}

#[test]
fn cut_inputs_say_where_they_end() {
    let proto = run("2.9.0/user_const_0.9/exported.pb").remove(0).1;
    for length in [10, 40, 200, proto.len() - 9] {
        let message = &inspect(file("exported.pb", &proto[..length])).problems[0].message;
        assert!(
            message.starts_with("damaged HloModuleProto") && message.contains("byte"),
            "{message}"
        );
    }
    let dump = text("torch_xla/2.9.0/sync_kinds/ir.txt");
    let report = inspect(file("ir.txt", &dump[..dump.rfind("aten::mul").unwrap()]));
    assert_eq!(report.lookups.len(), 4);
    assert!(report.problems[0].message.contains("cut short"));
}

#[test]
fn two_logs_in_a_folder_are_two_launches_and_numbered_dumps_are_ranks() {
    let named = |name: &str, case: &str| file(name, text(&format!("torch_xla/2.9.0/{case}")));
    let logs = inspect(
        [
            named("one.log", "baseline/stderr.log"),
            named("two.log", "cache_hit/stderr.log"),
        ]
        .concat(),
    );
    assert_eq!(logs.verdict, Some(Verdict::Same));
    let dumps = inspect(
        [
            named("ir.txt.0", "baseline/ir.txt"),
            named("ir.txt.1", "baseline/ir.txt"),
        ]
        .concat(),
    );
    assert_eq!(
        dumps.lookups.iter().map(|it| it.rank).collect::<Vec<_>>(),
        [Some(0), Some(1)]
    );
}

#[test]
fn ranks_are_not_told_to_share_a_cache() {
    let dump = |name, case| file(name, text(&format!("torch_xla/2.9.0/{case}/ir.txt")));
    let report = inspect(
        [
            dump("ir.txt.0", "baseline"),
            dump("ir.txt.1", "shape_change"),
        ]
        .concat(),
    );
    let advice = &finding(&report, "rank-keys-differ").advice;
    assert!(
        advice.contains("each process needs its own cache path"),
        "{advice}"
    );
}

#[test]
fn captures_of_a_cold_and_a_warm_run_have_the_same_keys() {
    let report = diff(
        files("captures/torch-xla-2.6.0-cold.zip"),
        files("captures/torch-xla-2.6.0-warm.zip"),
    );
    assert_eq!(
        (report.verdict, &report.problems[..]),
        (Some(Verdict::Same), &[][..])
    );
    let outcomes: Vec<_> = report.lookups.iter().map(|it| it.outcome).collect();
    assert_eq!(outcomes, [[Outcome::Miss; 3], [Outcome::Hit; 3]].concat());
}

#[test]
fn the_captures_of_one_launch_are_its_ranks() {
    let capture = files("captures/torch-xla-2.9.0.zip").remove(0).1;
    let ranks = [0, 1].map(|rank| file(&format!("run.rank{rank}.zip"), capture.clone()));
    let report = inspect(ranks.concat());
    let ranks: Vec<_> = report.lookups.iter().map(|it| it.rank.unwrap()).collect();
    assert_eq!((ranks, report.verdict), (vec![0, 0, 0, 1, 1, 1], None));
}

#[test]
fn a_log_beside_a_capture_is_of_its_launch() {
    let capture = files("captures/torch-xla-2.9.0.zip").remove(0).1;
    let log = format!("Execution Analysis:   Graph Hash: {BASELINE_KEY}\n");
    let report = inspect([file("run.zip", capture), file("stderr.log", log)].concat());
    assert_eq!(report.runs.len(), 1);
}
