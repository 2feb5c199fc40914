//! What the entries of a hash tree open into, and what is said beside them.

use whymiss_core::Workspace;
use whymiss_report::{Layout, LookupId, Section, Subject, Tone, Topic};

use crate::support::*;

const PAIR: Subject = Subject {
    a: LookupId(0),
    b: Some(LookupId(1)),
};

fn pair(name: &str) -> Workspace {
    let [a, b] = ["a", "b"].map(|side| files(&format!("pairs/{name}/{side}/input")));
    workspace(a, b)
}

fn opened(workspace: &Workspace, subject: Subject, name: &str) -> Vec<Section> {
    let name = name.into();
    workspace.sections(&Topic::Entry { subject, name })
}

fn cells(section: &Section) -> Vec<String> {
    section.rows.iter().map(|it| it.cells.join(" | ")).collect()
}

#[test]
fn every_entry_that_differs_shows_how_and_no_change_has_equal_sides() {
    for name in names("pairs") {
        let workspace = pair(&name);
        for entry in workspace.comparison(PAIR).unwrap().differing {
            let first = opened(&workspace, PAIR, &entry).remove(0);
            let Layout::Table { columns } = &first.layout else {
                panic!("{name} {entry}: {first:?}");
            };
            assert_eq!(columns[1..3], ["A", "B"], "{name} {entry}");
            for row in first.rows.iter().filter(|it| it.tone != Tone::Muted) {
                assert_ne!(row.cells[1], row.cells[2], "{name} {entry}: {row:?}");
            }
        }
    }
}

#[test]
fn flags_in_another_order_show_both_orders() {
    let sections = opened(&pair("flag-order-unsorted"), PAIR, "XLA flags");
    assert_eq!(
        cells(&sections[0])[0],
        "flag 1 | --xla_cpu_enable_fast_math=true | --xla_llvm_disable_expensive_passes=true"
    );
}

#[test]
fn a_finding_has_one_severity_in_the_answer_and_beside_its_tree() {
    let captures = [
        "compiles/language-model-ragged.zip",
        "compiles/ends/padded/run.zip",
        "compiles/two-layers.zip",
        "logs/two-ranks.out",
    ];
    for name in captures {
        let workspace = workspace(file(name, bytes(name)), Vec::new());
        let overview = workspace.overview();
        for row in overview.groups.iter().flat_map(|it| &it.rows) {
            for own in workspace.comparison(row.subject).unwrap().findings {
                let mut above = overview.findings.iter();
                let above = above.find(|it| it.id == own.id && it.lookups.contains(&row.subject.a));
                assert!(
                    above.is_none_or(|it| it.severity == own.severity),
                    "{name}: {own:?}"
                );
            }
        }
    }
}

#[test]
fn files_for_different_numbers_of_devices_give_no_key() {
    let [sharded, single] = ["keys/0.12.1-cpu/sharded/input", "pairs/constant/a/input"];
    for name in ["compile_options.pb", "topology.json"] {
        let mut mixed = without(files(sharded), name);
        mixed.extend(file(name, bytes(&format!("{single}/{name}"))));
        let report = inspect(mixed);
        assert_eq!(only_lookup(&report).key, None, "{name}");
        assert_says(&report, "files-do-not-match", &["no key", name]);
    }
}

#[test]
fn pytorch_xla_folds_only_the_flags_that_count_and_no_roots() {
    let pieces = |run: &str, name: &str| {
        let workspace = workspace(files(&format!("torch_xla/2.9.0/{run}")), Vec::new());
        let (lookup, name) = (LookupId(0), name.into());
        workspace
            .sections(&Topic::Pieces { lookup, name })
            .remove(0)
    };
    let flags = cells(&pieces("flag_dump_ignored", "XLA_FLAGS"));
    assert!(matches!(&flags[..], [only] if only.starts_with("--xla_cpu_enable_fast_math=false")));
    assert!(
        pieces("baseline", "roots")
            .note
            .unwrap()
            .contains("printed")
    );
}

#[test]
fn a_flag_is_a_default_only_on_a_host_where_the_import_appends_it() {
    let report = inspect(files("torch_xla/2.9.0/libtpu_init_args"));
    let flags = report.lookups[0].flags.iter();
    let defaults = flags.filter(|it| it.reason.contains("default"));
    assert_eq!(
        Vec::from_iter(defaults.map(|it| &it.flag)),
        ["--xla_cpu_enable_fast_math=false"]
    );
}

#[test]
fn a_grad_context_opens_to_its_values() {
    let name = "catalyst/0.15.0-plain_then_grad.json";
    let workspace = workspace(file("events.json", bytes(name)), Vec::new());
    let shown = workspace.report().lookups.into_iter().flat_map(|it| {
        cells(&opened(&workspace, Subject { a: it.id, b: None }, "grad context")[0])
    });
    let events = json(name)["events"].as_array().unwrap().clone();
    let method = events.iter().find_map(|it| it["grad"]["method"].as_str());
    assert!(Vec::from_iter(shown).contains(&format!("method | {}", method.unwrap())));
}
