use whymiss_report::Outcome::{Hit, LoadFailed, Miss, NotWritten, Unknown, WriteFailed};

use super::*;

/// Each lookup's outcome, with the id of the finding that gives its reason.
fn endings(report: &Report) -> Vec<(Outcome, &str)> {
    let reason = |id| {
        let mut own = report
            .findings
            .iter()
            .filter(|it| it.lookups.contains(&id) && it.scope != whymiss_report::Scope::Recompiles);
        own.next().map_or("", |it| it.id.as_str())
    };
    report
        .lookups
        .iter()
        .map(|it| (it.outcome, reason(it.id)))
        .collect()
}

const WRITTEN: (Outcome, &str) = (Miss, "entry-written");

#[test]
fn every_release_gives_its_outcomes() {
    for release in [
        "0.4.18", "0.4.26", "0.4.31", "0.5.0", "0.7.0", "0.9.1", "0.11.0",
    ] {
        let report = inspect(log(&format!("runs/{release}-cold.log")));
        let with_callback = if release == "0.11.0" {
            Miss
        } else {
            NotWritten
        };
        assert_eq!(outcomes(&report), [Miss, Miss, with_callback], "{release}");
        assert_eq!(report.lookups[0].module.as_deref(), Some("jit_step"));
        assert_eq!(report.lookups[0].release.as_deref(), Some(release));
        assert!(
            report
                .lookups
                .iter()
                .all(|it| it.compile_seconds > Some(0.0))
        );
        assert!(!ids(&report).contains(&"lines-not-understood"), "{release}");
        assert!(!ids(&report).contains(&"cannot-tell"), "{release}");
    }
}

#[test]
fn every_reason_is_told_apart() {
    let shared = [
        WRITTEN,
        WRITTEN,
        WRITTEN,
        (NotWritten, "too-quick"),
        (NotWritten, "too-small"),
        (NotWritten, "host-callbacks"),
        (LoadFailed, "cannot-open"),
        (NotWritten, "cache-not-consulted"),
        WRITTEN,
        (LoadFailed, "load-failed"),
        (LoadFailed, "load-failed"),
        (LoadFailed, "cannot-open"),
    ];
    let too_late = (NotWritten, "directory-too-late");
    for (release, start, end) in [
        (
            "0.4.30",
            [too_late, too_late, WRITTEN, (Hit, ""), (Hit, "")],
            None,
        ),
        (
            "0.4.38",
            [too_late, too_late, WRITTEN, (Hit, ""), WRITTEN],
            None,
        ),
        (
            "0.9.2",
            [too_late, WRITTEN, WRITTEN, (Hit, ""), WRITTEN],
            Some((WriteFailed, "entry-inconsistent")),
        ),
    ] {
        let report = inspect(log(&format!("reasons/{release}.log")));
        let expected: Vec<_> = start.into_iter().chain(shared).chain(end).collect();
        assert_eq!(endings(&report)[..expected.len()], expected, "{release}");
        assert!(!ids(&report).contains(&"lines-not-understood"), "{release}");
        assert_eq!(
            ids(&report).contains(&"directory-change-ignored"),
            release != "0.4.30"
        );
    }
}

#[test]
fn an_old_release_replaces_a_damaged_entry() {
    let report = inspect(log("reasons/0.4.20.log"));
    assert!(outcomes(&report).ends_with(&[Miss, LoadFailed, Hit]));
    assert!(
        finding(&report, "load-failed")
            .summary
            .contains("ZstdError")
    );
}

#[test]
fn a_miss_without_a_directory_is_no_miss() {
    let text = log("reasons/0.4.38.log");
    let (first, _) = text.split_once("### dir_set").unwrap();
    assert_eq!(endings(&inspect(first)), [(NotWritten, "no-directory")]);
}

#[test]
fn a_failed_write_overrides_the_line_that_announced_it() {
    let warning = "/venv/jax/_src/compiler.py:834: UserWarning: Error writing persistent \
                   compilation cache entry for 'jit_step': OSError: [Errno 28] No space\nleft on \
                   device\n  warnings.warn(";
    let text = each_line(&log("runs/0.7.0-cold.log"), |line| {
        match line.contains("Writing jit_step") {
            true => format!("{line}\n{warning}"),
            false => line.into(),
        }
    });
    let report = inspect(text);
    assert_eq!(outcomes(&report), [WriteFailed, Miss, NotWritten]);
    let error = finding(&report, "write-failed").evidence[0]
        .value
        .as_deref();
    assert_eq!(error, Some("OSError: [Errno 28] No space left on device"));
}

#[test]
fn a_key_that_was_evicted_is_missed_for_that_reason() {
    let text = log("reasons/evictions.log");
    finding(&inspect(&text), "entries-evicted");
    finding(&inspect(text.repeat(2)), "entry-was-evicted");
}

#[test]
fn pgle_makes_two_keys_of_one_compile() {
    let report = inspect(log("runs/0.7.0-pgle.log"));
    assert_eq!(outcomes(&report), [Unknown, Miss]);
    assert!(
        report
            .lookups
            .iter()
            .all(|it| it.module.as_deref() == Some("jit_step"))
    );
    assert_eq!(
        finding(&report, "pgle-keys").lookups,
        [report.lookups[0].id]
    );
    finding(&report, "pgle-entry-missing");
}

#[test]
fn the_contents_check_is_no_damaged_entry() {
    let report = inspect(log("runs/0.11.0-checked.log"));
    assert_eq!(endings(&report), [(WriteFailed, "entry-inconsistent")]);
}

#[test]
fn missing_evidence_gets_the_command_that_logs_it() {
    let command = |text: String| {
        finding(&inspect(text), "cannot-tell")
            .command
            .clone()
            .unwrap()
    };
    for lacking in [
        only_lines(&log("runs/0.7.0-cold.log"), |line| {
            line.contains("cache_key")
        }),
        only_lines(&log("runs/0.9.1-cold.log"), |line| {
            line.contains("xla_bridge")
        }),
        only_lines(&log("runs/0.9.1-cold.log"), |line| {
            !line.contains("cache_key")
        }),
    ] {
        assert!(command(lacking).starts_with("JAX_DEBUG_LOG_MODULES=jax python"));
    }
}

#[test]
fn unknown_lines_are_counted_and_prose_is_not() {
    let prose = "I get PERSISTENT COMPILATION CACHE MISS for every function.\n\
                 Writing to the persistent compilation cache seems to fail.\n";
    let unknown = "DEBUG:jax._src.compiler:Prefetching from the persistent cache\n";
    let report = inspect(format!("{prose}{unknown}{}", log("runs/0.7.0-warm.log")));
    assert_eq!(outcomes(&report), [Hit, Hit, NotWritten]);
    let finding = finding(&report, "lines-not-understood");
    assert!(finding.summary.starts_with("1 line of"));
    assert_eq!(finding.evidence[0].label, "line 3");
}

#[test]
fn every_cut_of_a_log_gives_only_true_digests() {
    let text = log("runs/0.7.0-moved.log");
    let whole = inspect(&text).lookups.remove(0);
    for end in (0..text.len()).step_by(37) {
        for part in [&text[..end], &text[end..]] {
            for entry in inspect(part).lookups.iter().flat_map(|it| &it.entries) {
                let digits = entry
                    .digest
                    .as_deref()
                    .unwrap_or_default()
                    .trim_end_matches('…');
                let truth = whole.entry(&entry.name).unwrap().digest.as_ref().unwrap();
                assert!(truth.starts_with(digits), "{end}: {entry:?}");
            }
        }
    }
}
