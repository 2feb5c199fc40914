//! A gate passes, and a cause is called fixed, only on whole evidence.

use whymiss_core::Conditions;
use whymiss_report::{CompileResult, End};

use crate::support::{self, Files, file, files};

fn ends(job: &str) -> Files {
    files(&format!("compiles/ends/{job}"))
}

/// As `whymiss check` exits.
fn status(files: Files, conditions: Conditions) -> u8 {
    let result = support::workspace(files, Vec::new()).gate(&conditions);
    if result.failures.is_empty() {
        3 * u8::from(!result.doubts.is_empty())
    } else {
        1
    }
}

fn at_most(most: usize) -> Conditions {
    Conditions {
        max_compiles: whymiss_model::CompileLimits(vec![(Some("step".into()), most)]),
        ..Conditions::default()
    }
}

#[test]
fn a_job_that_ended_early_can_fail_a_condition_but_not_pass_it() {
    let statuses = ["padded", "ragged", "crashed", "killed"]
        .map(|job| [1, 3].map(|most| status(ends(job), at_most(most))));
    assert_eq!(statuses, [[0, 0], [1, 0], [3, 3], [1, 3]]);
}

#[test]
fn a_run_knows_its_end_and_the_compile_that_it_died_in() {
    let found = ["padded", "crashed", "killed"].map(|job| {
        let workspace = support::workspace(ends(job), Vec::new());
        (
            workspace.report().runs[0].end,
            workspace.compiles().pop().unwrap().result,
        )
    });
    assert_eq!(
        found,
        [
            (End::Finished, CompileResult::Compiled),
            (End::Failed, CompileResult::Compiled),
            (End::Killed, CompileResult::Unfinished)
        ]
    );
}

#[test]
fn only_a_job_that_finished_is_called_fixed() {
    let is_fixed = |job| support::ids(&support::diff(ends("ragged"), ends(job))).contains(&"fixed");
    assert_eq!(
        ["padded", "crashed", "killed"].map(is_fixed),
        [true, false, false]
    );
}

#[test]
fn workers_are_not_added_up() {
    assert_eq!(status(ends("workers"), at_most(1)), 0);
}

#[test]
fn a_log_cannot_show_that_a_quick_compile_was_too_quick_to_store() {
    let log = |seconds| {
        let hit = format!(
            "Persistent compilation cache hit for 'jit_a' with key 'jit_a-{}'",
            "a".repeat(64)
        );
        file(
            "run.log",
            format!(
                "{hit}\nFinished XLA compilation of jit(a) in 0.1 sec\nFinished XLA compilation of jit(step) in {seconds} sec\n"
            ),
        )
    };
    let hits = || Conditions {
        expect_hits: true,
        ..Conditions::default()
    };
    assert_eq!([0.4, 4.0].map(|it| status(log(it), hits())), [3, 1]);
}

#[test]
fn a_log_that_is_cut_or_an_alarm_alone_passes_nothing() {
    let any = || Conditions {
        max_compiles: whymiss_model::CompileLimits(vec![(None, 9)]),
        ..Conditions::default()
    };
    let mut log = support::bytes("compiles/ragged-batches-0.12.2.log");
    assert_eq!(status(file("run.log", &*log), any()), 0);
    log.extend(b"Finished trac");
    assert_eq!(status(file("run.log", log), any()), 3);
    assert_eq!(status(files("compiles/slow-compile-alarm.txt"), any()), 3);
}

#[test]
fn a_capture_counts_once_beside_its_copy_and_its_cut_copy() {
    let whole = ends("ragged").remove(0);
    let copies = [
        ("copy.zip".to_owned(), whole.1.clone()),
        ("cut.zip".to_owned(), whole.1[..whole.1.len() / 2].to_vec()),
    ];
    let report = support::inspect(copies.into_iter().chain([whole]).collect());
    assert_eq!((report.runs.len(), report.functions[0].compiles), (1, 3));
}
