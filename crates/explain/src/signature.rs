//! The signature of a compile, beside that of the earlier compile that is most like it.

use whymiss_model::{Compile, Leaf, distinct, words};
use whymiss_report::{ChangeKind, Row, Section, Tone};

const TITLE: &str = "Signature";
const MAX_ROWS: usize = 150;

pub fn reason(compile: &Compile, earlier: &Compile) -> String {
    let differences = compile.differences(earlier);
    let changed = words::list(
        distinct(
            differences
                .iter()
                .filter(|it| !it.is_inside)
                .map(|it| &it.path),
        ),
        2,
    );
    let what = if compile.repeats().is_some() {
        "Recompile"
    } else {
        "Intended"
    };
    if changed.is_empty() {
        what.into()
    } else {
        format!("{what}: {changed} changed")
    }
}

/// What changed comes first: a model may have thousands of leaves.
pub fn section(compile: &Compile, earlier: Option<&Compile>) -> Section {
    let differences = earlier
        .map(|it| compile.differences(it))
        .unwrap_or_default();
    let changed = differences.iter().map(|it| {
        let change = it.to_report();
        let [a, b] = [change.a, change.b].map(|it| it.map(|it| it.to_string()));
        whymiss_model::rows::change(&it.path, [&a, &b])
    });
    let leaves = compile.signature.iter().flat_map(|it| &it.leaves);
    let is_value =
        |it: &Leaf| it.tier == 0 && it.plain().is_none_or(|it| it.kind != ChangeKind::Structure);
    let same = leaves
        .filter(|it| is_value(it) && differences.iter().all(|other| other.path != it.path))
        .map(|it| {
            let shown = it.shown(ChangeKind::Shape);
            match earlier {
                Some(_) => Row::new([&*it.path, &shown, &shown]).with_tone(Tone::Muted),
                None => Row::new([&*it.path, &shown]),
            }
        });
    let mut rows = changed.chain(same);
    let shown = Vec::from_iter(rows.by_ref().take(MAX_ROWS));
    let columns: &[&str] = if earlier.is_some() {
        &["leaf", "earlier compile", "this compile"]
    } else {
        &["leaf", "this compile"]
    };
    match rows.count() {
        _ if shown.is_empty() => Section::remark(TITLE, "The evidence does not show it."),
        0 => Section::table(TITLE, columns, shown),
        more => Section::table(TITLE, columns, shown)
            .with_note(format!("{} left out.", words::count(more, "more row"))),
    }
}
