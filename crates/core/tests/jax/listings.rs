//! A long module's lines are printed when they are asked for.

use whymiss_jax_program::Program;
use whymiss_report::{LookupId, Subject, Topic};

use super::input;
use crate::support::{bytes, without, workspace};

const CASE: &str = "keys/0.12.1-cpu/transformer";
const MODULE: usize = 1;

#[test]
fn rows_past_the_first_are_those_of_the_whole_listing() {
    let bytecode = bytes(&format!("{CASE}/input/module.mlirbc"));
    let listing = Program::read(&bytecode, None).unwrap().listing();
    let expected: Vec<_> = listing.iter().map(|line| &line.text).collect();
    let second = Some(LookupId(1));
    for (b, files_of_b) in [
        (None, Vec::new()),
        (second, input(CASE)),
        (second, without(input(CASE), "module.mlirbc")),
    ] {
        let workspace = workspace(input(CASE), files_of_b);
        let topic = Topic::Entry {
            subject: Subject { a: LookupId(0), b },
            name: "computation".into(),
        };
        let section = &workspace.sections(&topic)[MODULE];
        assert_eq!(section.row_count, expected.len());
        assert!(section.rows.len() < section.row_count);
        for range in [5..9, 190..410, 400..usize::MAX] {
            let rows = workspace.rows(&topic, MODULE, range.clone());
            let lines: Vec<_> = rows.iter().map(|row| &row.cells[0]).collect();
            assert_eq!(lines, expected[range.start..range.end.min(expected.len())]);
        }
    }
}

#[test]
fn rehearsing_and_moving_the_lookups_change_no_report() {
    let workspace = workspace(input(CASE), input("pairs/constant/b"));
    let report = workspace.report();
    workspace.warm_up();
    assert_eq!(workspace.into_report(), report);
}
