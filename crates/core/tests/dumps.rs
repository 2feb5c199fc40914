//! Settings as people paste them.

use crate::support;
use crate::support::{bytes as fixture, file, finding};
use whymiss_report::{Report, Source, Verdict};

const FLAGS: [&str; 2] = [
    "--xla_cpu_enable_fast_math=false",
    "--xla_dump_to=/tmp/dump",
];

fn inspect(text: impl Into<Vec<u8>>) -> Report {
    support::inspect(file("dump.txt", text))
}

fn flags(report: &Report) -> Vec<&str> {
    let flags = report.lookups.iter().flat_map(|lookup| &*lookup.flags);
    flags.map(|it| it.flag.as_str()).collect()
}

/// The options that the exhibit lists, as name, value and effect.
fn options(report: &Report) -> Vec<[&str; 3]> {
    let sections = report.exhibits.iter().flat_map(|it| &it.sections);
    let rows = sections
        .filter(|it| it.title == "JAX options")
        .flat_map(|it| &it.rows);
    rows.map(|row| [0, 1, 3].map(|cell| row.cells[cell].as_str()))
        .collect()
}

#[test]
fn flags_are_found_however_they_are_set() {
    for form in [
        "A B",
        "`A B`",
        "\"A B\"",
        "A \\\n  B\n",
        "- A\n- B\n",
        "HOME=/root\nXLA_FLAGS=A B\nSHELL=/bin/sh\n",
        "XLA_FLAGS=A\nB\n_=/usr/bin/env\n",
        "XLA_FLAGS = A B # for debugging",
        "export XLA_FLAGS='A B'",
        "export XLA_FLAGS=\"A \\\n    B\"",
        "export XLA_FLAGS=\"\n  A\n  B\n\"",
        "export XLA_FLAGS=A\nexport XLA_FLAGS=\"$XLA_FLAGS B\"",
        "export XLA_FLAGS=\"${XLA_FLAGS:-} A\"\nXLA_FLAGS+=\" B\"",
        "# export XLA_FLAGS=--xla_old\nexport PATH=/bin XLA_FLAGS=\"A B\" # new",
        "export XLA_FLAGS=--xla_old\nunset XLA_FLAGS\nexport XLA_FLAGS=\"A B\"",
        "declare -x XLA_FLAGS=\"A B\"",
        "XLA_FLAGS=$'A\\nB'",
        "+ export 'XLA_FLAGS=A B'\n+ XLA_FLAGS='A B'",
        "setenv XLA_FLAGS \"A B\"",
        "set -gx XLA_FLAGS A B",
        "C:\\work> set XLA_FLAGS=A B",
        "set \"XLA_FLAGS=A B\"",
        "PS C:\\> $env:XLA_FLAGS = \"A\"\n$Env:XLA_FLAGS += ' B'",
        "Name        Value\n----        -----\nXLA_FLAGS   A B",
        "| XLA_FLAGS | `A B` |",
        "ENV XLA_FLAGS=\"A B\"",
        "ENV XLA_FLAGS A B",
        "ENV PYTHONUNBUFFERED=1 \\\n    XLA_FLAGS=\"A B\"",
        "env:\n  XLA_FLAGS: \"A B\"",
        "env:\n  XLA_FLAGS: >-\n    A\n    B\n  OTHER: 1",
        "environment:\n  - XLA_FLAGS=A B",
        "env:\n- name: XLA_FLAGS\n  value: A B\n- name: HOME\n  value: /root",
        "[{\"name\": \"XLA_FLAGS\", \"value\": \"A B\"}]",
        "{\"HOME\": \"/root\", \"XLA_FLAGS\": \"A B\"}",
        "me@box:~$ CUDA_VISIBLE_DEVICES=0 XLA_FLAGS=\"A B\" python train.py --steps 3",
        "$ XLA_FLAGS=A python3.12 train.py B",
        "docker run -e XLA_FLAGS=\"A B\" image",
        "%env XLA_FLAGS=A B",
        "os.environ[\"XLA_FLAGS\"] = \"A B\"",
        "os.environ['XLA_FLAGS'] = (\n  'A '  # one\n  'B'\n)",
        "os.environ['XLA_FLAGS'] = 'A'\nos.environ['XLA_FLAGS'] += ' B'",
        "os.environ['XLA_FLAGS'] = os.environ.get('XLA_FLAGS', '') + ' A B'",
        "os.environ['XLA_FLAGS'] = ' '.join([\n  'A',\n  'B',\n])",
        "os.environ[\"XLA_FLAGS\"] = (\n    \"A\"\n    \" B\"\n)",
        "os.environ[\"XLA_FLAGS\"] = \" \".join(\n    [\n        \"A\",\n        \"B\",\n    ]\n)",
        "os.environ.setdefault(\"XLA_FLAGS\", \"\"\"A\nB\"\"\")",
        "environ({'HOME': '/root', 'XLA_FLAGS': 'A B', 'TERM': 'xterm'})",
        "INFO:root:XLA_FLAGS=A B",
        "[rank0]: XLA_FLAGS=A B\n[rank1]: XLA_FLAGS=A B",
        "Hello,\n\n> ```sh\n> export XLA_FLAGS=\"A B\"\n> ```\n",
    ] {
        let is_mark = |at: usize| {
            !form[..at].ends_with(char::is_uppercase)
                && !form[at + 1..].starts_with(char::is_uppercase)
        };
        let text: String = form
            .char_indices()
            .map(|(at, c)| match c {
                'A' | 'B' if is_mark(at) => FLAGS[usize::from(c == 'B')].into(),
                _ => c.to_string(),
            })
            .collect();
        for text in [text.replace('\n', "\r\n"), text] {
            let report = inspect(text);
            assert_eq!(flags(&report), FLAGS, "{form}");
            assert_eq!(report.problems, [], "{form}");
            assert!(
                report.findings.iter().all(|it| it.id != "setting-computed"),
                "{form}"
            );
        }
    }
}

#[test]
fn a_bare_flag_string_gets_the_digest_that_jax_gives() {
    let truth = support::json("keys/0.12.1-cpu/sharded/truth.json");
    let given = truth["flags"].as_array().unwrap().iter();
    let given: Vec<_> = given.map(|it| it["flag"].as_str().unwrap()).collect();
    let report = inspect(given.join(" "));
    let mut entries = truth["entries"].as_array().unwrap().iter();
    let wanted = entries.find(|it| it["name"] == "XLA flags").unwrap();
    let lookup = &report.lookups[0];
    assert_eq!(
        lookup.entry("XLA flags").unwrap().digest.as_deref(),
        wanted["digest"].as_str()
    );
    assert!(
        lookup.flags.len() == given.len() && lookup.flags.iter().all(|it| !it.reason.is_empty())
    );
}

#[test]
fn a_dump_stands_in_for_the_config() {
    let case = "keys/0.6.0-cpu/sharded";
    let json = |name| support::json(&format!("{case}/{name}"));
    let config = json("input/config.json");
    let variables = config["env"].as_object().unwrap().iter();
    let env: String = variables
        .map(|(name, value)| format!("export {name}={value}\n"))
        .collect();
    let report = support::inspect(
        [
            support::without(support::files(&format!("{case}/input")), "config.json"),
            file("env.sh", env),
            file(
                "freeze.txt",
                "jax==0.6.0\njaxlib==0.6.0\nzstandard==0.23.0\n",
            ),
        ]
        .concat(),
    );
    let lookup = support::only_lookup(&report);
    assert_eq!(lookup.key.as_deref(), json("truth.json")["key"].as_str());
    assert_eq!(lookup.key_source, Source::Assumed);
}

#[test]
fn versions_are_found_in_every_list() {
    for form in [
        "absl-py==2.1.0\njax==0.6.0\njaxlib==0.6.0\njaxtyping==0.3.2\n",
        "Package Version\n------- -------\njax     0.6.0\njax-cuda12-pjrt 0.5.0\n",
        "# Name  Version  Build  Channel\njax  0.6.0  pyhd8ed1ab_0  conda-forge\n",
        "dependencies:\n  - jax=0.6.0=pyhd8ed1ab_0\n",
        "jax[cuda12]==0.6.0",
        "jax @ file:///wheels/jax-0.6.0-py3-none-any.whl",
        "Successfully installed flax-0.10.6 jax-0.6.0 jaxlib-0.6.0",
        "Name: jax\nVersion: 0.6.0\nRequires: jaxlib",
        "├── jax v0.6.0",
        "| jax | 0.6.0 |",
        "- JAX version: 0.6.0\n\nIt worked on jax 0.4.30, and flax requires jax==0.5.0.\nXLA_FLAGS=--xla_a=1",
        "jax: 0.6.0 jaxlib: 0.6.0 numpy: 2.0.2",
    ] {
        let report = inspect(form);
        assert_eq!(report.problems, [], "{form}");
        assert_eq!(
            report.lookups[0].release.as_deref(),
            Some("0.6.0"),
            "{form}"
        );
    }
    for release in ["0.4.20", "0.12.1"] {
        let report = inspect(fixture(&format!("dumps/{release}/environment_info.txt")));
        assert_eq!(report.lookups[0].release.as_deref(), Some(release));
    }
}

#[test]
fn options_are_found_however_they_are_set() {
    for form in [
        "JAX_ENABLE_X64=1",
        "export JAX_ENABLE_X64=Yes",
        "os.environ['JAX_ENABLE_X64'] = 'True'",
        "srun --export=ALL,JAX_ENABLE_X64=1,OTHER=2 job.sh",
        "jax.config.update(\"jax_enable_x64\", True)",
        ">>> config.update('jax_enable_x64', 1)  # doubles",
        "jax.config.update(\n    \"jax_enable_x64\",\n    True,\n)",
        "JAX_ENABLE_X64=0\njax.config.update('jax_enable_x64', True)",
        "python train.py --jax_enable_x64",
        "jax_enable_x64: true",
        "jax_enable_x64 True",
        "{\"jax_enable_x64\": true}",
    ] {
        let effect = "the tracing cache; can change the persistent key (computation)";
        assert_eq!(
            options(&inspect(form)),
            [["jax_enable_x64", "true", effect]],
            "{form}"
        );
    }
}

#[test]
fn an_option_has_the_effect_of_its_release() {
    let effect = |release| {
        let report = inspect(format!(
            "jax: {release}\ncc.set_cache_dir(\"C:\\\\my cache\")"
        ));
        options(&report)[0][1..].join(": ")
    };
    assert_eq!(
        effect("0.4.30"),
        "C:\\my cache: whether an entry is written or read"
    );
    assert!(effect("0.6.0").contains("the persistent key (compile_options)"));
}

#[test]
fn a_printed_config_shows_only_what_is_not_at_its_default() {
    for release in ["0.4.20", "0.12.1"] {
        for file in ["config_values.txt", "config_values.pprint.txt"] {
            let printed = support::text(&format!("dumps/{release}/{file}"));
            let report =
                inspect(printed.replace("<ExplicitX64Mode.WARN: 1>", "<ExplicitX64Mode.ALLOW: 3>"));
            let shown: Vec<_> = options(&report)
                .iter()
                .map(|it| it[..2].join("="))
                .collect();
            match release {
                "0.4.20" => assert_eq!(shown, ["jax_platforms=cpu"]),
                _ => assert_eq!(
                    shown,
                    ["jax_explicit_x64_dtypes=allow", "jax_platforms=cpu"]
                ),
            }
            assert_eq!(report.problems, []);
        }
    }
}

#[test]
fn settings_are_found_late_in_a_long_log() {
    let lines = [
        "jax   0.6.0",
        "config.update(\n  'jax_enable_x64', 1)",
        "XLA_FLAGS=--xla_a\n--b",
    ];
    let report = inspect(".".repeat(1 << 20) + "\n\n" + &lines.join("\nstep\n"));
    assert_eq!(report.lookups[0].release.as_deref(), Some("0.6.0"));
    assert_eq!(
        (options(&report).len(), flags(&report)),
        (1, vec!["--xla_a", "--b"])
    );
}

#[test]
fn an_option_that_is_named_like_a_host_is_found_late_too() {
    let report = inspect(".".repeat(1 << 20) + "\n\nstep\njax_enable_x64: true\n");
    assert_eq!(options(&report)[0][0], "jax_enable_x64");
}

#[test]
fn advice_in_an_error_sets_nothing() {
    let report = inspect(
        "jax: 0.6.0\nFor simplicity, JAX has removed its internal frames. Set \
         JAX_TRACEBACK_FILTERING=off to include these.\n(set JAX_PLATFORMS='' to choose)\n\
         Try jax.config.update('jax_enable_x64', True).\nI also tried `XLA_FLAGS=--xla_foo`.\n\
         \t--xla_cpu_enable_fast_math=false\tbool\tEnable unsafe fast-math\n",
    );
    assert_eq!((options(&report).len(), flags(&report).len()), (0, 0));
}

#[test]
fn secrets_are_never_kept() {
    let report = inspect(
        "HF_TOKEN=hunter2\nXLA_AUTH_TOKEN=hunter2\nJAX_COORDINATOR_ADDRESS=hunter2:1234\n\
         JAX_ENABLE_X64=1 WANDB_API_KEY=hunter2 python train.py --password hunter2\n",
    );
    assert_eq!(options(&report).len(), 1);
    assert!(!serde_json::to_string(&report).unwrap().contains("hunter2"));
}

#[test]
fn settings_that_cannot_work_are_named() {
    for (text, id, words) in [
        (
            "JAX_COMPILATION_CACHE_PATH=/c",
            "setting-not-read",
            "JAX_COMPILATION_CACHE_PATH",
        ),
        (
            "jax==0.4.30\nJAX_NUM_CPU_DEVICES=2",
            "setting-not-read",
            "JAX 0.4.30 does not know",
        ),
        (
            "jax==0.6.0\nJAX_CUDA_VISIBLE_DEVICES=0",
            "setting-not-read",
            "does not read the variable",
        ),
        ("JAX_OPTIMIZATION_LEVEL=o1", "setting-invalid", "\"o1\""),
        (
            "JAX_ENABLE_COMPILATION_CACHE=off",
            "cache-switched-off",
            "is false",
        ),
        (
            "jax.config.update('jax_compilation_cache_dir', args.dir)",
            "setting-computed",
            "cache_dir",
        ),
    ] {
        assert!(
            finding(&inspect(text), id).summary.contains(words),
            "{text}"
        );
    }
}

#[test]
fn doubtful_flags_give_no_firm_digest() {
    let source = |report: &Report| report.lookups[0].entry("XLA flags").unwrap().source;
    assert_eq!(
        source(&inspect("jax==0.6.0\nXLA_FLAGS=--xla_a")),
        Source::Recomputed
    );
    assert_eq!(
        source(&inspect("jax==0.6.0\nexport XLA_FLAGS=\"--xla_a $MORE\"")),
        Source::Assumed
    );
    let disputed = inspect("jax==0.6.0\nXLA_FLAGS=--xla_a\nXLA_FLAGS=--xla_b\n");
    assert_eq!(source(&disputed), Source::Assumed);
    let wanted = "XLA_FLAGS has two values, \"--xla_a\" (dump.txt, line 2) and \"--xla_b\" (dump.txt, line 3)";
    assert!(disputed.problems[0].message.starts_with(wanted));
}

#[test]
fn a_quote_that_never_closes_is_a_problem() {
    let report = inspect("jax==0.6.0\nexport XLA_FLAGS=\"--xla_a\n");
    assert!(report.problems[0].message.contains("line 2"));
}

#[test]
fn pytorch_settings_make_no_jax_lookup() {
    let report = inspect("torch-xla==2.6.0\njax==0.4.38\nPJRT_DEVICE=TPU\nXLA_FLAGS=--xla_a\n");
    assert!(report.lookups.iter().all(|it| it.framework != "jax"));
}

#[test]
fn two_dumps_are_compared() {
    let dump = |text: &str| file("env.txt", format!("jax==0.6.0\njaxlib==0.6.0\n{text}"));
    let diff = |a: &str, b: &str| support::diff(dump(a), dump(b));
    let report = diff("XLA_FLAGS=", &format!("XLA_FLAGS={}", FLAGS[0]));
    assert_eq!(report.verdict, Some(Verdict::Different));
    assert!(
        finding(&report, "flag-added")
            .summary
            .contains("xla_cpu_enable_fast_math")
    );
    let report = diff("JAX_ENABLE_X64=0", "JAX_ENABLE_X64=1");
    assert!(
        serde_json::to_string(&report.pairs)
            .unwrap()
            .contains("jax_enable_x64")
    );
}

#[test]
fn dumps_of_debug_options_are_compared_by_what_is_hashed() {
    let a = support::text("options/0.12.1.debug_options");
    let b = a.replace("xla_dump_to: \"", "xla_dump_to: \"other/")
        + "xla_gpu_enable_cudnn_int8x32_convolution_reordering: false\n";
    let report = support::diff(
        file("module_0001.jit_f.debug_options", a),
        file("pasted", format!("XLA wrote:\r\n```\r\n{b}```")),
    );
    assert_eq!(
        (report.lookups.len(), report.lookups[0].module.as_deref()),
        (2, Some("jit_f"))
    );
    assert_eq!(
        finding(&report, "option-field-changed").summary,
        "The compile options differ in xla_gpu_enable_cudnn_int8x32_convolution_reordering."
    );
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]
    #[test]
    fn no_jumble_of_syntax_panics(pieces in proptest::collection::vec(
        proptest::sample::select(&[
            "XLA_FLAGS", "JAX_ENABLE_X64", "jax_enable_x64", "jax", "export ", "config.update(", "name: ",
            "os.environ[", ".join(", "--xla_a", "0.6.0", "=", "+", ":", ",", " ", "\n", "\"", "'", "\\",
            "$", "{", "}", "(", ")", "[", "]", "<", "#", "|", "é", "İ", "python",
        ][..]),
        0..24,
    )) {
        let report = inspect(pieces.concat());
        proptest::prop_assert!(report.lookups.len() <= 1);
    }
}

#[test]
fn a_logger_that_is_named_like_a_variable_is_none() {
    let report = inspect(
        "XLA_FLAGS=--xla_a=1\nINFO:10:00:JAX_train:88: one\nINFO:10:01:JAX_train:89: two\n",
    );
    assert_eq!(
        (flags(&report), &report.problems[..]),
        (vec!["--xla_a=1"], &[][..])
    );
    assert!(!format!("{report:?}").contains("JAX_train"));
}
