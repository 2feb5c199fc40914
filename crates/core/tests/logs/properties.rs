//! Changes to a log that must not change the answer, made at random from a fixed seed.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use whymiss_core::{Masking, markdown};
use whymiss_report::Verdict;

use super::*;
use crate::support::causes;

const COLD: &str = "runs/0.7.0-cold.log";
const WARM: &str = "runs/0.7.0-warm.log";
const TORCH: &str = "torch_xla/2.6.0/sgd/stderr.log";

fn gist(report: &Report) -> (Vec<(Outcome, Option<String>)>, Vec<String>) {
    let lookups = report.lookups.iter().map(|it| (it.outcome, it.key.clone()));
    (
        lookups.collect(),
        ids(report).into_iter().map(Into::into).collect(),
    )
}

fn either_log() -> impl Strategy<Value = String> {
    prop_oneof![Just(log(COLD)), Just(support::text(TORCH))]
}

/// A launch of one lookup, with no time in it.
fn missed(prefix: &str, function: &str, digit: char) -> String {
    let key = digit.to_string().repeat(64);
    format!(
        "{prefix}PERSISTENT COMPILATION CACHE MISS for 'jit_{function}' with key 'jit_{function}-{key}'\n"
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_function_may_have_any_name(name in "(in|sec|for|with|key|of|[a-z]{1,3})(_?(in|sec|for|with|key)){1,3}") {
        let report = inspect(missed("", &name, 'a') + &format!("Finished XLA compilation of jit({name}) in 2.5 sec\n"));
        let lookup = support::only_lookup(&report);
        prop_assert_eq!((lookup.module.clone(), lookup.compile_seconds), (Some(format!("jit_{name}")), Some(2.5)));
    }

    #[test]
    fn a_cache_directory_may_have_any_name(name in "[a-z]( \\(copy\\)|'s| 2|[a-z é,=\\[\\]]{1,8})[a-z]?") {
        let text = log(COLD);
        let directory = text.split("compilation cache at ").nth(1).unwrap().lines().next().unwrap();
        let moved = inspect(text.replace(directory, &format!("/data/{name}/cache")));
        prop_assert_eq!(gist(&moved).0, gist(&inspect(&text)).0);
        prop_assert_eq!(ids(&moved), ["host-callbacks", "entry-written"]);
    }

    #[test]
    fn the_jobs_own_lines_change_nothing(
        text in either_log(),
        line in prop::sample::select(&["Job 4711 started on node3, writing to train.log", "{\"step\": 1}", "Initializing backend for data", "step,loss,message", "Second run: 0.1 s", "\0\0\0"][..]),
        place in prop_oneof![Just(0), 0..40usize],
    ) {
        let mut lines: Vec<&str> = text.lines().collect();
        lines.insert(place, line);
        prop_assert_eq!(gist(&inspect(lines.join("\n"))), gist(&inspect(&text)));
    }

    #[test]
    fn records_may_have_any_field_and_any_order(text in either_log(), field in "[a-z]{3,8}", is_reversed: bool, form in 0..3) {
        let record = |(index, line): (usize, &str)| {
            let time = 1_798_000_000_000_000_000u64 + index as u64;
            match form {
                0 => json!({"timestamp": time, &field: line}).to_string(),
                1 => json!({"time": time.to_string(), "body": {&field: line}}).to_string(),
                _ => format!("ts={time} level=info {field}={}", json!(line)),
            }
        };
        let mut records: Vec<String> = text.lines().enumerate().map(record).collect();
        if is_reversed { records.reverse(); }
        prop_assert_eq!(gist(&inspect(records.join("\n"))), gist(&inspect(&text)));
    }

    #[test]
    fn a_terminal_may_have_any_width(text in either_log(), width in 60..160usize) {
        let wrapped = each_line(&text, |line| super::variants::cut_at(width, line));
        prop_assert_eq!(gist(&inspect(wrapped)), gist(&inspect(&text)));
    }

    #[test]
    fn times_order_runs_whatever_their_names(a in "[a-z]{1,6}", b in "[A-Z]{1,6}", ranks in (1..64, 64..99), is_swapped: bool) {
        let mut files = [(format!("{a}_rank{}.log", ranks.1), log(COLD)), (format!("{b}_rank{}.log", ranks.0), log(WARM))];
        if is_swapped { files.reverse(); }
        prop_assert_eq!(gist(&inspect_files(files)), gist(&diff(&log(COLD), &log(WARM))));
    }

    #[test]
    fn without_times_runs_are_in_the_order_given(a in "[a-m]{1,6}", b in "[n-z]{1,6}", is_swapped: bool) {
        let names = if is_swapped { [b, a] } else { [a, b] };
        let report = inspect_files([(&names[0], missed("", "f", 'a')), (&names[1], missed("", "f", 'b'))]);
        prop_assert_eq!(&report.lookups[report.pairs[0].a.0 as usize].run, &names[0]);
    }

    #[test]
    fn a_copy_adds_nothing(text in either_log(), name in "(old/)?[a-z ()]{1,9}") {
        let mut report = inspect_files([("run.log", text.clone()), (&name, text.replace('\n', "\r\n"))]);
        let said = report.findings.extract_if(.., |it| it.id == "same-log-twice").count();
        prop_assert_eq!((said, gist(&report)), (1, gist(&inspect(text))));
    }

    #[test]
    fn a_private_name_is_masked_everywhere(user in "q[a-z]{4,8}", bucket in "z[a-z]{3}-[a-z]{3,6}") {
        let error = format!("OSError: /home/{user}/x: b/{bucket}/o/{user}%2F{bucket} of gs://{bucket} is not for {user} or /home/other");
        let report = inspect(format!("UserWarning: Error writing persistent compilation cache entry for 'jit_node1': {error}\u{202e}\n"));
        let reply = markdown(&report, Masking::Masked);
        prop_assert!(![&user, &bucket, "\u{202e}"].iter().any(|it| reply.contains(it)), "{reply}");
        prop_assert!(["[user-1]", "[user-2]", "[bucket-1]", "jit_node1"].iter().all(|it| reply.contains(it)), "{reply}");
    }
}

#[test]
fn a_log_that_is_cut_anywhere_is_never_a_change() {
    let (cold, warm) = (log(COLD), log(WARM));
    let lines: Vec<&str> = warm.split_inclusive('\n').collect();
    let heads = (0..warm.len())
        .step_by(197)
        .map(|end| ("head", end, warm[..end].to_owned()));
    let tails = (1..lines.len()).map(|start| ("tail", start, lines[start..].concat()));
    let holes =
        (0..lines.len()).map(|at| ("hole", at, lines[..at].concat() + &lines[at + 1..].concat()));
    let wrong: Vec<_> = heads
        .chain(tails)
        .chain(holes)
        .filter_map(|(kind, at, cut)| {
            let report = diff(&cold, &cut);
            let is_wrong = report.verdict == Some(Verdict::Different)
                || causes(&report).iter().any(|&id| id != "host-callbacks");
            is_wrong.then(|| format!("{kind} {at}: {:?}", ids(&report)))
        })
        .collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn of_three_runs_each_change_names_its_run() {
    let days = [("mon", 'a'), ("tue", 'b'), ("wed", 'a')];
    let files = days.map(|(day, key)| (format!("{day}/run.log"), missed("", "f", key)));
    let report = inspect_files(files);
    support::assert_says(
        &report,
        "cannot-tell",
        &[
            "From mon/run.log to tue/run.log",
            "cannot-tell The keys differ",
        ],
    );
}

#[test]
fn two_runs_in_one_paste_are_compared_as_two_files() {
    let run = |function, digit| missed("0: ", function, digit) + &missed("1: ", function, digit);
    let [a, b] = [run("step", 'a'), run("step_v2", 'b')];
    let mut pasted = inspect(format!(
        "First run:\n```\n{a}```\nOn the second run:\n```\n{b}```\n"
    ));
    support::assert_says(&pasted, "several-runs-in-one-file", &["2 runs"]);
    pasted
        .findings
        .retain(|it| it.id != "several-runs-in-one-file");
    assert_eq!(
        (pasted.pairs.len(), gist(&pasted)),
        (2, gist(&diff(&a, &b)))
    );
}
