//! Tracing-cache misses, as real releases log them and as people paste them.

use crate::support;
use crate::support::file;
use whymiss_report::{Finding, Report, Severity};

const RELEASES: [&str; 4] = ["0.4.30", "0.6.0", "0.9.2", "0.12.1"];

fn log(release: &str, scenario: &str) -> String {
    support::text(&format!("tracing/{release}/{scenario}.log"))
}

fn inspect(text: &str) -> Report {
    support::inspect(file("run.log", text))
}

/// The one finding that is more than a note.
fn retrace(text: &str) -> Finding {
    let mut report = inspect(text);
    assert_eq!((report.lookups.len(), &report.problems[..]), (0, &[][..]));
    report.findings.retain(|it| it.severity != Severity::Note);
    assert_eq!(report.findings.len(), 1, "{:#?}", report.findings);
    report.findings.remove(0)
}

fn changes(finding: &Finding) -> Vec<String> {
    let changes = finding.evidence.iter().filter_map(|it| {
        Some(format!(
            "{}: {} -> {}",
            it.label,
            it.a.as_ref()?,
            it.b.as_ref()?
        ))
    });
    changes.collect()
}

#[test]
fn every_format_gives_the_old_type_first() {
    for release in RELEASES {
        for (scenario, change, advice) in [
            ("shape", "x: f32[4] -> f32[8]", "Pad"),
            ("dtype", "x: f32[4] -> i32[4]", "Convert"),
            ("weak_type", "lr: f32[] -> weak f32[]", "weakly"),
        ] {
            let finding = retrace(&log(release, scenario));
            assert_eq!(finding.id, "argument-type-changed");
            assert_eq!(changes(&finding), [change], "{release}");
            assert!(finding.advice.contains(advice));
        }
    }
}

#[test]
fn repeats_are_one_finding() {
    for release in RELEASES {
        let shapes = retrace(&log(release, "shape_loop"));
        assert!(
            shapes.summary.contains("step was traced 3 more times"),
            "{}",
            shapes.summary
        );
        let lambdas = retrace(&log(release, "new_lambda"));
        assert_eq!(lambdas.id, "function-redefined");
        assert!(lambdas.summary.contains("<lambda> was traced 2 more times"));
    }
}

#[test]
fn a_partial_is_one_function_whatever_it_binds() {
    let mut text = log("0.4.30", "new_lambda");
    for bound in 0..3 {
        let name = format!("functools.partial(<function g at 0x7ff158664e00>, {bound})");
        text = text.replacen("new_lambda.<locals>.<lambda>", &name, 1);
    }
    assert!(
        retrace(&text)
            .summary
            .starts_with("partial(g) was traced 2 more times")
    );
}

#[test]
fn a_changed_structure_is_not_taken_for_a_static_argument() {
    for release in RELEASES {
        for scenario in ["pytree", "kwargs"] {
            assert_eq!(
                retrace(&log(release, scenario)).id,
                "argument-structure-changed"
            );
        }
    }
    let keywords = |release| changes(&retrace(&log(release, "kwargs")));
    assert_eq!(keywords("0.4.30"), ["keywords: none -> 'y'"]);
    assert_eq!(keywords("0.6.0"), ["keywords: [] -> ['y']"]);
}

#[test]
fn a_static_argument_is_named_where_the_release_names_it() {
    let finding = |release| retrace(&log(release, "static_arg"));
    assert_eq!(changes(&finding("0.6.0")), ["a static argument: 2 -> 3"]);
    assert_eq!(changes(&finding("0.9.2")), ["args[1]: 2 -> 3"]);
    assert_eq!(finding("0.9.2").id, "static-argument-changed");
    assert_eq!(finding("0.4.30").id, "tracing-miss-unexplained");
    assert_eq!(finding("0.12.1").id, "tracing-miss-unexplained");
}

#[test]
fn positions_become_the_options_of_the_release() {
    for release in ["0.4.30", "0.6.0", "0.8.2", "0.12.1"] {
        let finding = retrace(&format!("jax=={release}\n{}", log(release, "config_two")));
        assert_eq!(finding.id, "trace-context-changed");
        assert!(
            finding.summary.contains("jax_numpy_rank_promotion"),
            "{}",
            finding.summary
        );
        assert!(finding.summary.contains("jax_numpy_dtype_promotion"));
    }
    assert!(
        retrace(&log("0.9.2", "config_two"))
            .advice
            .contains("does not name the option")
    );
}

#[test]
fn without_a_release_only_what_is_certain_is_named() {
    // Only one option takes "raise" and "allow" at that position in any release.
    assert_eq!(
        changes(&retrace(&log("0.6.0", "config_two")))[0],
        "jax_numpy_rank_promotion: allow -> raise"
    );
    let bare = retrace(&log("0.4.30", "config_two"));
    assert!(bare.summary.contains("position 3 of the trace context"));
    let mut readings = bare.evidence.iter().filter_map(|it| it.value.as_ref());
    assert!(readings.any(|it| it.starts_with("jax_numpy_rank_promotion in 0.4.24 to ")));
    assert!(bare.command.is_some());
}

#[test]
fn a_first_call_is_only_a_note() {
    let first: Vec<_> = log("0.12.1", "shape")
        .lines()
        .take(3)
        .map(str::to_owned)
        .collect();
    // A second run in the paste, and another function at one call site, are first calls too.
    let other = first.join("\n").replace("step", "other")
        + "\n  but seen another function defined on the same line; maybe the function is\n";
    let report = inspect(&format!("{0}\n{other}\n{0}\n", first.join("\n")));
    assert_eq!(support::ids(&report), ["first-trace"]);
    assert!(
        report.findings[0]
            .summary
            .contains("not a miss of the persistent cache")
    );
}

#[test]
fn ordinary_variants_give_the_same_finding() {
    let each_line =
        |text: &str, change: fn(&str) -> String| -> String { text.lines().map(change).collect() };
    for release in RELEASES {
        for scenario in [
            "shape_loop",
            "new_lambda",
            "config_two",
            "kwargs",
            "static_arg",
        ] {
            let clean = log(release, scenario);
            let starts = clean
                .match_indices("TRACING")
                .map(|(at, _)| clean[..at].rfind('\n').map_or(0, |it| it + 1));
            let bounds: Vec<_> = starts.chain([clean.len()]).collect();
            let doubled_records = bounds.windows(2).map(|it| clean[it[0]..it[1]].repeat(2));
            for variant in [
                doubled_records.collect(),
                each_line(&clean, |line| format!("{line}\n{line}\n")),
                each_line(&clean, |line| format!("{}\r\n", line.trim())),
                each_line(&clean, |line| format!("> {line}\n")),
                each_line(&clean, |line| {
                    format!("2026-01-05 10:00:00 [WARNING] jax: {line}\n")
                }),
                clean.replace("TRACING", "W0105 10:00:00.1 1234 pjit.py:1372] TRACING"),
            ] {
                assert_eq!(retrace(&variant), retrace(&clean), "{release} {scenario}");
            }
        }
    }
}

#[test]
fn a_record_is_found_late_in_a_long_log() {
    let clean = log("0.4.30", "config_two");
    assert_eq!(
        retrace(&(".".repeat(1 << 20) + "\n\n" + &clean + "done\n")),
        retrace(&clean)
    );
}

#[test]
fn interleaved_ranks_are_kept_apart() {
    let (shape, dtype) = (log("0.6.0", "shape"), log("0.6.0", "dtype"));
    let lines = shape.lines().zip(dtype.lines());
    let text: String = lines
        .map(|(a, b)| format!("[rank0]: {a}\n[rank1]: {b}\n"))
        .collect();
    let report = inspect(&text);
    let changes: Vec<_> = report.findings.iter().flat_map(changes).collect();
    assert_eq!(changes, ["x: f32[4] -> f32[8]", "x: f32[4] -> i32[4]"]);
}

#[test]
fn a_primitive_of_jax_is_not_a_function_that_the_user_defines_again() {
    let report = inspect(
        "TRACING CACHE MISS at /app/main.py:17:4 (<module>) because:
  never seen function:
    iota id=140717638216544 defined at /venv/site-packages/jax/_src/dispatch.py:94
  but seen another function defined on the same line; maybe the function is
  being re-defined repeatedly, preventing caching?
",
    );
    assert_eq!(support::ids(&report), ["first-trace"]);
}

#[test]
fn a_miss_whose_first_line_was_cut_is_still_explained() {
    let whole = log("0.12.1", "shape");
    let last = whole.rsplit_once("TRACING CACHE MISS").unwrap().1;
    let finding = retrace(last.split_once('\n').unwrap().1);
    assert_eq!(changes(&finding), ["x: f32[4] -> f32[8]"]);
}

#[test]
fn disable_jit_is_a_cause_in_code_and_not_in_prose() {
    let has_cause = |text| support::ids(&inspect(text)).contains(&"jit-disabled");
    assert!(has_cause(
        "import jax\nwith jax.disable_jit():\n    step(x)\n"
    ));
    assert!(!has_cause(
        "JAX recompiles a lot. I also tried `with jax.disable_jit():`, and it is slower.\n"
    ));
}
