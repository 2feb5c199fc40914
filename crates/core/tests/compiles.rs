//! Compiles: what they cost, and why they happened again.

use std::collections::BTreeMap;

use serde::Deserialize;
use whymiss_core::{Masking, markdown};
use whymiss_report::{Finding, Report, Severity, Verdict};

use crate::support::{self, file, files, said};

fn inspect(name: &str) -> Report {
    support::inspect(files(&format!("compiles/{name}")))
}

fn causes(report: &Report) -> Vec<&Finding> {
    report
        .findings
        .iter()
        .filter(|it| it.severity == Severity::Cause)
        .collect()
}

fn compiled(function: &str, types: &str, seconds: f64) -> String {
    format!(
        "Finished tracing {function} for jit in 0.5 sec\n\
         Compiling jit({function}) with global shapes and types ({types},). Argument mapping: (UnspecifiedValue,).\n\
         Finished jaxpr to MLIR module conversion jit({function}) in 0.5 sec\n\
         Finished XLA compilation of jit({function}) in {seconds} sec\n"
    )
}

/// In `expected.json`. Each word may have several spellings, with `|` between them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    healthy: bool,
    causes: Option<usize>,
    lead: Vec<String>,
    first: Vec<String>,
    mentions: Vec<String>,
    never: Vec<String>,
    reply_has: Vec<String>,
    reply_lacks: Vec<String>,
    functions: BTreeMap<String, BTreeMap<String, f64>>,
}

#[test]
fn each_log_leads_with_its_cause_and_adds_up() {
    let all: BTreeMap<String, Expected> =
        serde_json::from_value(support::json("compiles/expected.json")).unwrap();
    for (name, expected) in all {
        let report = inspect(&name);
        let check = |text: String, wanted: &[String], unwanted: &[String]| {
            let has = |word: &String| {
                word.split('|')
                    .any(|it| text.to_lowercase().contains(&it.to_lowercase()))
            };
            assert_eq!(
                wanted.iter().find(|it| !has(it)),
                None,
                "missing in {name}: {text}"
            );
            assert_eq!(
                unwanted.iter().find(|it| has(it)),
                None,
                "said of {name}: {text}"
            );
        };
        check(
            causes(&report).into_iter().take(1).map(said).collect(),
            &expected.lead,
            &[],
        );
        check(
            report.findings.iter().take(1).map(said).collect(),
            &expected.first,
            &[],
        );
        check(
            report.findings.iter().map(said).collect(),
            &expected.mentions,
            &expected.never,
        );
        check(
            markdown(&report, Masking::Masked),
            &expected.reply_has,
            &expected.reply_lacks,
        );
        if expected.healthy || !expected.lead.is_empty() {
            assert_eq!(
                causes(&report).len(),
                expected.causes.unwrap_or(usize::from(!expected.healthy)),
                "{name}"
            );
        }
        for (function, fields) in expected.functions {
            let found =
                serde_json::to_value(report.functions.iter().find(|it| it.name == function))
                    .unwrap();
            for (field, value) in fields {
                let found = found[&field].as_f64().unwrap();
                assert!(
                    (found - value).abs() <= 0.01 * value,
                    "{name}: {field} is {found}"
                );
            }
        }
    }
}

#[test]
fn causes_come_in_the_order_of_their_seconds() {
    let log = [("small", 2.0), ("large", 20.0), ("slight", 0.0)].map(|(name, seconds)| {
        compiled(name, "float32[4]", seconds) + &compiled(name, "float32[5]", seconds)
    });
    let report = support::inspect(file(
        "run.log",
        log.concat() + &compiled("small", "float32[6]", 4.0),
    ));
    let found: Vec<_> = report
        .findings
        .iter()
        .map(|it| (it.severity, it.seconds.unwrap()))
        .collect();
    assert_eq!(
        found,
        [
            (Severity::Cause, 21.0),
            (Severity::Cause, 8.0),
            (Severity::Warning, 1.0)
        ]
    );
}

#[test]
fn runs_and_ranks_are_never_added() {
    let [a, b] = ["float32[32,16]", "float32[33,16]"].map(|types| compiled("step", types, 9.0));
    let report = support::diff(file("a.log", &*a), file("b.log", b));
    assert_eq!(report.verdict, Some(Verdict::Different));
    support::assert_says(&report, "arguments-changed", &["[32,16]", "[33,16]"]);
    assert!(
        report.headline.text.contains("spent 10 s"),
        "{}",
        report.headline.text
    );

    let ranks: String = (0..3)
        .flat_map(|rank| a.lines().map(move |it| format!("{rank}: {it}\n")))
        .collect();
    let report = support::inspect(file("run.log", ranks));
    assert!(report.headline.says_all);
    assert_eq!(
        (report.functions.len(), report.functions[0].compiles),
        (1, 1)
    );
}

#[test]
fn a_gradient_of_a_jitted_function_is_no_repeat() {
    let backward = compiled("step", "float32[4], float32[]", 3.0);
    let untraced = backward.split_once('\n').unwrap().1;
    assert!(
        support::inspect(file(
            "run.log",
            compiled("step", "float32[4]", 3.0) + untraced
        ))
        .headline
        .says_all
    );
}

#[test]
fn a_repeat_opens_beside_the_compile_that_it_repeats() {
    let workspace = support::workspace(files("compiles/ragged-batches-0.12.2.log"), Vec::new());
    let [timeline] = &workspace.timelines()[..] else {
        panic!()
    };
    let repeats: Vec<_> = timeline.lanes[0]
        .bars
        .iter()
        .map(|it| it.is_repeat)
        .collect();
    assert_eq!(repeats, [false, true, true, true]);
    assert!(timeline.note.as_ref().unwrap().contains("no clock times"));
    let open = workspace
        .compile(whymiss_report::CompilePlace(0, 1))
        .unwrap();
    let leaf = &open.signature.children[1];
    assert_eq!(open.position, "compile 2 of 4, against compile 1");
    assert_eq!(
        (&*leaf.name, leaf.value.as_deref()),
        ("argument 1", Some("f32[17,8] → f32[23,8]"))
    );
}

#[test]
fn a_script_in_the_right_order_has_no_cause() {
    for script in [
        "import os\nos.environ['JAX_COMPILATION_CACHE_DIR'] = '/c'\nimport jax",
        "import jax\njax.config.update('jax_compilation_cache_dir', '/c')\nx = jnp.ones(3)",
        "import jax\ndef f():\n    return jnp.ones(3)\nT = jnp.float32\njax.config.update('jax_compilation_cache_dir', '/c')",
        "jax==0.6.0\nimport jax\nx = jnp.ones(3)\njax.config.update('jax_compilation_cache_dir', '/c')",
    ] {
        assert!(
            causes(&support::inspect(file("report.md", script))).is_empty(),
            "{script}"
        );
    }
}

#[test]
fn repeats_whose_arguments_are_not_recorded_are_not_called_healthy() {
    let finished = [3.1, 3.2, 3.3, 3.4]
        .map(|it| format!("Finished XLA compilation of jit(step) in {it} sec\n"))
        .concat();
    for report in [
        inspect("language-model-no-ir.zip"),
        support::inspect(file("run.log", finished)),
    ] {
        support::assert_says(&report, "compiled-again-unrecorded", &["4 times"]);
    }
}

#[test]
fn a_metrics_report_loses_seconds_only_if_its_steps_are_few() {
    let lost = |heading: &str| {
        let text = format!(
            "{heading}\nMetric: CompileTime\n  TotalSamples: 20\n  Accumulator: 100s000ms000.000us\n"
        );
        let findings = support::inspect(file("report.md", text)).findings;
        findings.first().map(|it| (it.severity, it.seconds))
    };
    assert_eq!(
        lost("[MetricsData; step=10]"),
        Some((Severity::Cause, Some(90.0)))
    );
    assert_eq!(
        lost("[MetricsData; step=900]"),
        Some((Severity::Note, None))
    );
    assert_eq!(lost(""), Some((Severity::Warning, None)));
}

#[test]
fn many_functions_that_repeat_keep_the_costliest_and_all_their_seconds() {
    let twice = |number: u32| {
        ["float32[4]", "float32[5]"]
            .map(|types| compiled(&format!("layer_{number}"), types, f64::from(number + 10)))
            .concat()
    };
    let report = support::inspect(file("run.log", (0..20).map(twice).collect::<String>()));
    assert!(
        report
            .findings
            .iter()
            .any(|it| it.summary.starts_with("layer_19 "))
    );
    let lost: f64 = report.findings.iter().filter_map(|it| it.seconds).sum();
    assert_eq!(lost, f64::from((11..31).sum::<u32>()));
}

fn steps(types: &[&str], seconds: f64) -> String {
    let step = |it| compiled("step", &format!("ShapedArray({it})"), seconds);
    types.iter().map(step).collect()
}

#[test]
fn each_job_in_a_folder_is_compared_with_its_own_earlier_run() {
    let day = |[eval, train]: [&str; 2], seconds| {
        let eval = file(eval, steps(&["int32[4]"], seconds));
        [eval, file(train, steps(&["float32[8]"], seconds))].concat()
    };
    for names in [["eval.log", "train.log"], ["job-3.log", "job-4.log"]] {
        let report = support::diff(day(["eval.log", "train.log"], 2.0), day(names, 2.1));
        assert_eq!(support::causes(&report), [""; 0], "{names:?}");
        assert_ne!(report.verdict, Some(Verdict::Different), "{names:?}");
    }
}

#[test]
fn types_that_the_earlier_run_compiled_too_are_no_change() {
    let run = |types| file("job.log", steps(types, 2.0));
    let before = || run(&["float32[8]", "int32[4]"]);
    let again = support::diff(before(), run(&["float32[8]", "float32[8]"]));
    assert!(!support::ids(&again).contains(&"arguments-changed"));
    let changed = support::diff(before(), run(&["float32[8]", "int32[5]"]));
    support::assert_says(&changed, "arguments-changed", &["i32[4] to i32[5]"]);
}
