//! Traces and logs as people really keep and paste them.

use whymiss_report::Report;

use super::{fixture, unpacked};
use crate::support::{self, causes, file, ids};

const RAGGED: &str = "recompiles/ragged-static.trace.zst";

fn answer(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|it| &*it.summary).collect()
}

fn inspect(text: &str) -> Report {
    support::inspect(file("run.log", text))
}

#[test]
fn a_trace_is_read_however_it_was_saved() {
    let (text, clean) = (unpacked(RAGGED), support::inspect(fixture(RAGGED)));
    let utf16 = [0xfeff]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        utf16,
        text[40..].into(),
    ] {
        assert_eq!(
            answer(&support::inspect(file("trace.txt", bytes))),
            answer(&clean)
        );
    }
}

#[test]
fn a_cut_trace_is_called_incomplete() {
    let text = unpacked(RAGGED);
    let last = text.rfind("TREE_GUARD_MANAGER").unwrap();
    for end in [last, last - 1] {
        let report = inspect(&text[..end]);
        assert_eq!(ids(&report)[..2], ["size-changed", "evidence-incomplete"]);
    }
}

#[test]
fn a_process_counts_once() {
    let text = unpacked(RAGGED);
    let half = &text[..text.rfind("\nV").unwrap() + 1];
    let report = support::inspect(
        [
            fixture(RAGGED),
            file("copy.log", &*text),
            file("cut.log", half),
        ]
        .concat(),
    );
    assert_eq!((report.runs.len(), report.functions[0].compiles), (1, 3));
    let both =
        support::inspect([fixture("real/mixed.trace.zst"), fixture("real/mixed.log")].concat());
    assert_eq!(
        answer(&both),
        answer(&support::inspect(fixture("real/mixed.trace.zst")))
    );
    assert!(ids(&support::diff(fixture(RAGGED), fixture(RAGGED))).contains(&"same-log-twice"));
}

#[test]
fn two_launches_in_one_folder_are_compared() {
    let report = support::inspect(fixture("launches/constant"));
    assert_eq!(
        (report.runs.len(), causes(&report)),
        (2, vec!["fx-graph-changed"])
    );
}

#[test]
fn a_log_is_read_behind_any_prefix() {
    let log = support::text("torch_compile/recompiles/float-argument.log");
    let prefixed =
        |prefix: &str| String::from_iter(log.lines().map(|it| format!("{prefix}{it}\n")));
    let bare = String::from_iter(
        log.lines()
            .map(|it| format!("{}\n", it.split_once("[__recompiles] ").unwrap().1)),
    );
    for text in [
        prefixed("[rank0]:"),
        prefixed("> "),
        prefixed("2026-01-01T10:00:00Z stderr F "),
        bare,
    ] {
        assert_eq!(
            answer(&inspect(&text)),
            ["update compiled 3 times: `lr` takes a new value."]
        );
    }
}

#[test]
fn ranks_that_share_a_log_are_not_added_up() {
    let log = support::text("torch_compile/recompiles/ragged-static.log");
    let report = inspect(&String::from_iter(
        log.lines()
            .map(|it| format!("[rank0]:{it}\n[rank1]:{it}\n")),
    ));
    assert_eq!(
        answer(&report),
        ["step compiled 3 times: `tokens.shape[1]` changes."]
    );
}

#[test]
fn an_excerpt_is_not_taken_for_a_healthy_job() {
    let log = support::text("torch_compile/recompiles/ragged-static.log");
    let lines = Vec::from_iter(log.lines());
    let answer_to = |lines: &[&str]| answer(&inspect(&(lines.join("\n") + "\n"))).join(" ");
    assert_eq!(
        answer_to(&lines[3..]),
        "step compiled 3 times: `tokens.shape[1]` changes."
    );
    assert_eq!(
        answer_to(&lines[2..]),
        "step compiled 3 times: `tokens.shape[1]` changes."
    );
    assert_eq!(
        answer_to(&lines[5..]),
        "A function compiled 3 times: `tokens.shape[1]` changes."
    );
    assert_eq!(
        answer_to(&[lines[0], "", "- my own list"]),
        "step compiled twice: the text does not have the reason."
    );
}

#[test]
fn older_wordings_and_bare_errors_get_an_answer() {
    let older = "[2024-01-01 10:00:00,000] torch._dynamo.convert_frame: [WARNING] torch._dynamo hit config.cache_size_limit (8)
[2024-01-01 10:00:00,000] torch._dynamo.convert_frame: [WARNING]    function: 'train_inner' (net.py:7)
[2024-01-01 10:00:00,000] torch._dynamo.convert_frame: [WARNING]    last reason: L['self']._modules['block'].index == 3
";
    support::assert_says(
        &inspect(older),
        "python-value-changed",
        &[
            "train_inner compiled 8 times",
            "`self.block.index`",
            "uncompiled",
        ],
    );
    let error = inspect(
        "torch._dynamo.exc.FailOnRecompileLimitHit: recompile_limit reached with fullgraph=True.\n",
    );
    support::assert_says(
        &error,
        "recompile-limit",
        &["does not say which", "whymiss run"],
    );
}

#[test]
fn a_reason_may_start_with_a_space_and_end_in_any_letter() {
    let warning = "torch._dynamo hit config.recompile_limit (8)
   function: 'step' (net.py:7)
   last reason: [\" café
";
    support::assert_says(&inspect(warning), "guard-failed", &["café"]);
}

#[test]
fn a_backward_pass_without_inductor_does_not_show_that_its_caches_are_off() {
    let records = [
        r#""call": {"name": "step", "file": "train.py", "line": 3}"#,
        r#""compilation_metrics": {"start_time_us": 1, "duration_us": 3e6, "aot_autograd_cumulative_compile_time_us": 2e6}"#,
        r#""bwd_compilation_metrics": {"duration_us": 1e6}"#,
    ];
    let line = |it| {
        format!(
            "V0101 10:00:00.000000 7 utils.py:1] {{{it}, \"frame_id\": 0, \"frame_compile_id\": 0}}\n"
        )
    };
    let report = inspect(&records.map(line).concat());
    assert_eq!(answer(&report), [""; 0]);
    let phases = report.functions[0].phases;
    assert_eq!(
        (phases.lower_seconds, phases.compile_seconds),
        (Some(3.0), None)
    );
}
