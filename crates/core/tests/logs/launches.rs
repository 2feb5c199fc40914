//! Several runs in one paste, and several ranks in one run.

use std::collections::BTreeSet;

use whymiss_report::Outcome::{Hit, Miss, NotWritten};
use whymiss_report::Verdict;

use super::*;

fn runs(report: &Report) -> usize {
    report
        .lookups
        .iter()
        .map(|it| &it.run)
        .collect::<BTreeSet<_>>()
        .len()
}

fn ranks(report: &Report) -> Vec<(Option<u32>, Outcome)> {
    report
        .lookups
        .iter()
        .map(|it| (it.rank, it.outcome))
        .collect()
}

/// What one rank of the two-process job logged, without its prefix.
fn rank_log(rank: u32) -> String {
    let (text, prefix) = (log("two-ranks.out"), format!("{rank}: "));
    each_line(
        &only_lines(&text, |line| line.starts_with(&prefix)),
        |line| line[3..].into(),
    )
}

fn relabelled(prefixes: [&str; 2]) -> String {
    each_line(&log("two-ranks.out"), |line| {
        format!(
            "{}{}",
            prefixes[usize::from(line.starts_with('1'))],
            line.get(3..).unwrap_or_default()
        )
    })
}

const TWO_RANKS: [(Option<u32>, Outcome); 4] = [
    (Some(0), Hit),
    (Some(0), Hit),
    (Some(1), NotWritten),
    (Some(1), NotWritten),
];

#[test]
fn two_runs_in_one_paste_are_compared() {
    let [cold, warm] = ["cold", "warm"].map(|run| log(&format!("runs/0.7.0-{run}.log")));
    let both = cold + &warm;
    let bare_verdicts = |text: &str| {
        let lines = only_lines(text, |line| line.contains("with key 'jit_step"));
        each_line(&lines, |line| message(line).into())
    };
    for (text, lookups) in [
        (only_lines(&both, |line| !line.contains("xla_bridge")), 6),
        (only_lines(&both, |line| line.contains("_src.compiler")), 6),
        (bare_verdicts(&both), 2),
        (both, 6),
    ] {
        let report = inspect(text);
        assert_eq!(
            (runs(&report), report.lookups.len(), report.pairs.len()),
            (2, lookups, lookups / 2)
        );
        assert_eq!(report.pairs[0].verdict, Verdict::Same);
        assert_eq!(
            [
                report.lookups[0].outcome,
                report.lookups[lookups / 2].outcome
            ],
            [Miss, Hit]
        );
    }
}

#[test]
fn blocks_of_code_part_runs_that_share_a_module() {
    let block = |name| {
        format!(
            "```\n{}```\n",
            only_lines(&log(name), |line| line.contains("MISS for 'jit_step"))
        )
    };
    let report =
        inspect(block("runs/0.7.0-cold.log") + "and then\n" + &block("runs/0.7.0-moved.log"));
    assert_eq!(report.verdict, Some(Verdict::Different));
}

#[test]
fn files_of_separate_launches_are_not_ranks() {
    let report = inspect_files([1, 2].map(|n| {
        (
            format!("slurm-{n}.out"),
            log(["runs/0.4.26-cold.log", "runs/0.4.26-warm.log"][n - 1]),
        )
    }));
    assert_eq!(runs(&report), 2);
    assert!(report.lookups.iter().all(|it| it.rank.is_none()));
    assert_eq!(report.pairs.len(), 3);
}

#[test]
fn ranks_are_found_under_any_label() {
    for prefixes in [
        ["0: ", "1: "],
        ["[1,0]<stderr>:", "[1,1]<stderr>:"],
        ["(Trainer pid=900) ", "(Trainer pid=71) "],
        ["node9: ", "node10: "],
        ["trainer-1  | ", "trainer-2  | "],
    ] {
        let report = inspect(relabelled(prefixes));
        assert_eq!(
            (ranks(&report), runs(&report)),
            (TWO_RANKS.into(), 1),
            "{prefixes:?}"
        );
    }
    let in_the_format = |rank| {
        each_line(&rank_log(rank), |line| {
            format!("DEBUG rank={rank} {}", message(line))
        })
    };
    assert_eq!(
        ranks(&inspect(in_the_format(0) + &in_the_format(1))),
        TWO_RANKS
    );
    assert_eq!(ranks(&inspect(rank_log(0) + &rank_log(1))), TWO_RANKS);
}

/// With Python's `%(process)d`, or a rank under that name.
fn as_logfmt(text: &str, process: u32) -> String {
    each_line(&only_lines(text, |line| line.contains(":jax.")), |line| {
        let time = line
            .split(":jax.")
            .next()
            .unwrap()
            .split_once(':')
            .unwrap()
            .1;
        format!("time={time:?} process={process} msg={:?}", message(line))
    })
}

#[test]
fn a_small_pid_is_no_rank() {
    for (rerun, verdict) in [("warm", Verdict::Same), ("moved", Verdict::Different)] {
        let [cold, rerun] = ["cold", rerun].map(|run| log(&format!("runs/0.7.0-{run}.log")));
        let report = inspect(as_logfmt(&cold, 71) + &as_logfmt(&rerun, 85));
        assert_eq!((runs(&report), report.pairs[0].verdict), (2, verdict));
        assert!(report.lookups.iter().all(|it| it.rank.is_none()));
    }
    for numbers in [[0, 1], [71, 85]] {
        let [first, second] = [0, 1].map(|rank| as_logfmt(&rank_log(rank), numbers[rank as usize]));
        assert_eq!(ranks(&inspect(first + &second)), TWO_RANKS, "{numbers:?}");
    }
    let alone = inspect(as_logfmt(&rank_log(1), 1));
    assert_eq!(ranks(&alone), TWO_RANKS[2..]);
}

#[test]
fn files_of_one_launch_are_its_ranks() {
    for names in [
        ["rank0.log", "rank1.log"],
        ["job/rank_0/stderr", "job/rank_1/stderr"],
        ["beta.txt", "alpha.txt"],
    ] {
        let report = inspect_files(names.into_iter().zip([rank_log(0), rank_log(1)]));
        assert_eq!(
            (ranks(&report), runs(&report)),
            (TWO_RANKS.into(), 1),
            "{names:?}"
        );
    }
}

#[test]
fn two_launches_of_two_ranks_are_compared_rank_by_rank() {
    let report = inspect(log("two-ranks.out").repeat(2));
    assert_eq!(ranks(&report), TWO_RANKS.repeat(2));
    assert_eq!(
        (report.pairs.len(), report.verdict),
        (4, Some(Verdict::Same))
    );
}

#[test]
fn ranks_without_labels_are_untangled_or_called_ambiguous() {
    let keyed = |report: &Report| -> BTreeSet<_> {
        report
            .lookups
            .iter()
            .map(|it| (it.key.clone(), it.outcome))
            .collect()
    };
    let truth = inspect(log("two-ranks.out"));
    let [first, second] =
        [0, 1].map(|rank| only_lines(&rank_log(rank), |line| line.contains(":jax.")));
    let mut exact = 0;
    for lead in 0..8 {
        let mut first = first.lines();
        let mut lines: Vec<&str> = first.by_ref().take(lead).collect();
        lines.extend(
            second
                .lines()
                .flat_map(|line| [Some(line), first.next()])
                .flatten(),
        );
        lines.extend(first);
        let report = inspect(lines.join("\n"));
        assert_eq!(
            (keyed(&report), runs(&report)),
            (keyed(&truth), 1),
            "{lead}"
        );
        if !ids(&report).contains(&"log-ambiguous") {
            exact += 1;
            let is_true = |own: &whymiss_report::Lookup| {
                truth.lookups.iter().any(|it| it.entries == own.entries)
            };
            assert!(report.lookups.iter().all(is_true), "{lead}");
        }
    }
    assert!((4..8).contains(&exact), "{exact}");
}

#[test]
fn the_odd_rank_out_is_named_with_its_entry() {
    let first_lookup = |name| {
        let text = only_lines(&log(name), |line| line.contains("jax._src.c"));
        text.split_inclusive('\n').take(22).collect::<String>()
    };
    let [usual, odd] = ["runs/0.7.0-warm.log", "runs/0.7.0-moved.log"].map(first_lookup);
    let of_rank = |rank| {
        each_line(if rank == 37 { &odd } else { &usual }, |line| {
            format!("{rank:3}: {line}")
        })
    };
    let report = inspect((0..64).map(of_rank).collect::<String>());
    let finding = finding(&report, "rank-keys-differ");
    assert_eq!(
        finding.summary,
        "The key of rank 37 differs from that of ranks 0-36 and 38-63, in compile_options."
    );
    assert!(
        finding.evidence[0]
            .value
            .as_ref()
            .unwrap()
            .contains("cache directory's path")
    );
    let matrix = &report.exhibits[0].sections[1];
    assert_eq!(matrix.rows[0].cells.len(), 4);
    assert!(matrix.rows[0].cells[1].ends_with(" hit"));
}

#[test]
fn a_rank_that_misses_a_shared_key_sees_other_files() {
    let of_rank = |rank, name| each_line(&log(name), |line| format!("{rank}: {line}"));
    let report = inspect(of_rank(0, "runs/0.7.0-warm.log") + &of_rank(1, "runs/0.7.0-cold.log"));
    assert_eq!(
        finding(&report, "rank-outcomes-differ").summary,
        "With one key, rank 0 hit and rank 1 found no entry."
    );
}

#[test]
fn two_unlabelled_launches_of_two_ranks_are_two_runs() {
    let first = relabelled(["", ""]);
    let report = inspect(format!("{first}{}", first.replace(" 10:05:", " 10:06:")));
    assert_eq!((runs(&report), report.lookups.len()), (2, 8));
    assert_eq!(report.verdict, Some(Verdict::Same));
}
