//! What each entry opens into.

use whymiss_explain::line_diff::{self, Statement};
use whymiss_report::{Row, Section};

use crate::key::{self, CALLABLE, EventLookup, GRAD, PIPELINE};
use crate::read::events::Grad;
use crate::read::jaxpr;

pub fn of(lookup: &EventLookup, entry: &str) -> Vec<Section> {
    match entry {
        PIPELINE => vec![passes(lookup)],
        GRAD => vec![grad(lookup)],
        _ => {
            let rows = statements(lookup).into_iter().map(|it| Row::new([it.text]));
            let program = Section::listing("Program offered with the lookup", rows.collect());
            vec![facts(lookup), program]
        }
    }
}

pub fn between(a: &EventLookup, b: &EventLookup, entry: &str) -> Vec<Section> {
    let rows = (entry == CALLABLE).then(|| line_diff::rows(&statements(a), &statements(b)));
    let rows = rows.filter(|it| !it.is_empty());
    let changes = rows.map(|rows| Section::listing("Changes", rows));
    changes.into_iter().chain(of(b, entry)).collect()
}

fn facts(lookup: &EventLookup) -> Section {
    let (event, events) = (lookup.event(), &lookup.lowering.recording.events);
    let name = |place: usize| format!("lookup {} ({})", events[place].seq, events[place].name);
    let types = event.in_types.as_ref().map(|it| it.join(", "));
    let facts = [
        ("this is", Some(name(lookup.place))),
        ("table", Some(event.table.to_string())),
        ("inside", event.parent.map(name)),
        ("served by", event.served_by.map(name)),
        ("argument types", types),
        ("MLIR function", event.symbol.clone()),
    ];
    let row = |(label, value): (&str, Option<String>)| Some(Row::new([label, &value?]));
    let rows = facts.into_iter().filter_map(row);
    Section::table("Lookup", &["", ""], rows.collect()).with_note(
        "The callable is compared by identity. Argument types and captured values are not in the \
             key. Catalyst has no digests: those shown are labels, equal where the parts are.",
    )
}

fn grad(lookup: &EventLookup) -> Section {
    let values = lookup.event().grad.iter().flat_map(Grad::values);
    Section::table("Differentiation", &["", ""], values.map(Row::new).collect()).with_note(
        "Only the callable that is differentiated directly has a method, a step size and argnums. \
         What it calls has none.",
    )
}

fn passes(lookup: &EventLookup) -> Section {
    let rows = lookup.event().pipeline.iter().map(|pass| {
        let object = pass.object.map(|it| format!("#{it}")).unwrap_or_default();
        Row::new([&pass.stage, &pass.name, &pass.options(), &object])
    });
    let note = if lookup.lowering.recording.compares_passes_by_identity() {
        "Up to 0.14, passes are compared by identity, and each call makes new ones."
    } else {
        "From 0.15, each stage's name and its passes' options are compared, but not the \
             passes' names."
    };
    let columns = ["stage", "pass", "options", "object"];
    Section::table("Passes", &columns, rows.collect()).with_note(note)
}

/// The program that was offered with the lookup: its passes, then its jaxpr.
fn statements(lookup: &EventLookup) -> Vec<Statement> {
    let event = lookup.event();
    let passes = (!event.pipeline.is_empty()).then(|| format!("passes: {}", key::passes(event)));
    let mut lines = Vec::from_iter(passes.map(Statement::plain));
    if let Some(text) = &event.jaxpr {
        lines.extend(jaxpr::statements(text));
    } else if let Some(digest) = &event.jaxpr_sha256 {
        lines.push(Statement::plain(format!("jaxpr with SHA-256 {digest}")));
    }
    lines
}
