//! What each entry opens into.

use std::collections::{BTreeSet, HashSet};

use whymiss_explain::line_diff::{self, Statement};
use whymiss_model::words;
use whymiss_report::{Row, Section, Tone};

use crate::key::computation::{Computation, counterparts};
use crate::key::lookup::GraphLookup;
use crate::key::variables::{FLAG_VARIABLES, Variables};
use crate::key::{entry, tree};
use crate::mixer;

const ABOUT_ENVIRONMENT: &str = "These are the values after the import. They are hashed once, as the \
    runtime starts, and later changes have no effect on the key. SPMD mode is not among them: it \
    enters through the roots.";
const ABOUT_TOPOLOGY: &str = "The digest of the serialized topology is never printed. Each of these \
    values gives the printed hashes, with the variables as shown; wrong variables would give \
    solutions too. On CPU it covers the devices and the host's CPU features.";
const ABOUT_ROOTS: &str = "A root's hash covers the operations under it and their inputs' shapes. \
    Constants, shardings (in SPMD mode every input has one) and user computations are hashed too, \
    though the text does not show them. Matrix precision and a custom call's configuration are not.";

pub fn of(detail: &GraphLookup, name: &str) -> Vec<Section> {
    if let Some(computation) = detail.graph.computation(name) {
        return vec![listing(computation)];
    }
    let variables = detail.variables();
    match name {
        entry::TOPOLOGY => vec![topologies(detail)],
        entry::ENVIRONMENT => [of(detail, entry::VARIABLES), of(detail, entry::TOPOLOGY)].concat(),
        entry::VARIABLES => variables
            .iter()
            .flat_map(|it| [values(it), flags(it, None)])
            .collect(),
        _ if FLAG_VARIABLES.contains(&name) => {
            variables.iter().map(|it| flags(it, Some(name))).collect()
        }
        _ if name.starts_with("root") => roots(detail),
        entry::SEQUENCE | entry::DONORS => vec![inputs(detail, name)],
        entry::MESH => vec![remark(name), spellings(detail)],
        _ => vec![remark(name)],
    }
}

pub fn between(a: &GraphLookup, b: &GraphLookup, name: &str) -> Vec<Section> {
    if let Some(new) = b.graph.computation(name).or(a.graph.computation(name)) {
        let by_name = a.graph.computation(name).zip(b.graph.computation(name));
        let pair = by_name.or_else(|| counterparts(&a.graph.computations, &b.graph.computations));
        let changes = pair
            .map(|(old, new)| changes(old, new))
            .filter(|it| it.row_count > 0);
        return changes.into_iter().chain([listing(new)]).collect();
    }
    let is_about_variables =
        [entry::ENVIRONMENT, entry::VARIABLES].contains(&name) || FLAG_VARIABLES.contains(&name);
    let rows = match (
        a.variables().zip(b.variables()),
        a.graph.ir.as_ref().zip(b.graph.ir.as_ref()),
    ) {
        (Some((a, b)), _) if is_about_variables => changed_variables(a, b),
        (_, Some((a, b))) if name.starts_with("root") => a.changed_nodes(b),
        _ => Vec::new(),
    };
    let changes = (!rows.is_empty()).then(|| Section::listing("Changes", rows));
    let (old, new) = (of(a, name), of(b, name));
    if old == new {
        return changes.into_iter().chain(old).collect();
    }
    let [old, new] = [(old, 0), (new, 1)]
        .map(|(sections, side)| sections.into_iter().map(move |it| it.of_side(side)));
    changes.into_iter().chain(old).chain(new).collect()
}

pub fn pieces(detail: &GraphLookup, name: &str) -> Option<Section> {
    let fold = |note: &str, pieces: Vec<(&str, u128)>| {
        let row = |(piece, digest): (&str, u128)| Row::new([piece, &mixer::hex(digest)]);
        let rows = pieces.into_iter().map(row).collect();
        Section::table("Pieces", &["piece", "digest"], rows).with_note(note)
    };
    let remark = |note| Section::remark("Pieces", note);
    Some(match name {
        entry::VARIABLES => {
            let variables = detail.variables()?;
            let each = variables.hashed_names();
            fold(
                "Its digest is a fold of those of the variables.",
                each.map(|it| (it, variables.digest_of(it))).collect(),
            )
        }
        _ if FLAG_VARIABLES.contains(&name) => {
            let each = detail.variables()?.hashed_tokens(name).into_iter();
            fold(
                "The flags that count are sorted and hashed one by one. Its digest is their fold.",
                each.map(|it| (it, mixer::data(it))).collect(),
            )
        }
        _ if name.starts_with("root") => remark(
            "PyTorch/XLA printed each root's hash. The bytes behind it are not in the inputs.",
        ),
        entry::ENVIRONMENT => {
            remark("Its digest is a fold of that of the variables and that of the topology.")
        }
        _ => return None,
    })
}

fn changed_variables(a: &Variables, b: &Variables) -> Vec<Row> {
    line_diff::rows(&hashed_lines(a), &hashed_lines(b))
}

/// A line for each hashed flag, and for each variable that is hashed whole.
fn hashed_lines(variables: &Variables) -> Vec<Statement> {
    let mut lines = Vec::new();
    for name in variables.hashed_names() {
        if FLAG_VARIABLES.contains(&name) {
            let tokens = variables.hashed_tokens(name).into_iter();
            lines.extend(tokens.map(|token| format!("{name}: {token}")));
        } else {
            lines.push(format!("{name}={}", variables.get(name)));
        }
    }
    lines.into_iter().map(Statement::plain).collect()
}

fn values(variables: &Variables) -> Section {
    let row = |name| Row::new([name, variables.value(name).unwrap_or("(unset)")]);
    let rows = variables.hashed_names().map(row).collect();
    Section::table("Variables", &["variable", "value"], rows).with_note(ABOUT_ENVIRONMENT)
}

fn flags(variables: &Variables, only: Option<&str>) -> Section {
    let flags = variables
        .flags()
        .into_iter()
        .filter(|it| only.is_none_or(|name| it.origin == name));
    let rows = flags.map(|flag| {
        let (verdict, tone) = if flag.included {
            ("in", Tone::Plain)
        } else {
            ("out", Tone::Muted)
        };
        let (why, tone) = match flag.warning {
            Some(warning) => (format!("{}; {warning}", flag.reason), Tone::Warning),
            None => (flag.reason, tone),
        };
        Row::new([flag.flag, flag.origin, verdict.into(), why]).with_tone(tone)
    });
    Section::table("Flags", &["flag", "from", "key", "why"], rows.collect())
        .with_note("The hashed flags are sorted first, so their order does not count.")
}

fn topologies(detail: &GraphLookup) -> Section {
    let origins = detail
        .solution
        .prefix
        .iter()
        .flat_map(|prefix| prefix.origins());
    let candidates: BTreeSet<_> = origins
        .map(|origin| {
            let topology = detail
                .shared
                .variables_digest
                .map(|it| mixer::hex(origin.topology(it)));
            [
                origin.force.to_string(),
                mixer::hex(origin.environment),
                topology.unwrap_or_default(),
            ]
        })
        .collect();
    let columns = [entry::FORCE, entry::ENVIRONMENT, entry::TOPOLOGY];
    let rows = candidates.into_iter().map(Row::new).collect();
    Section::table("Inferred solutions", &columns, rows).with_note(ABOUT_TOPOLOGY)
}

fn roots(detail: &GraphLookup) -> Vec<Section> {
    let row = |(index, (root, after)): (usize, (u128, entry::Known))| {
        let after = after.filter(|(_, source)| source.is_firm());
        Row::new([
            index.to_string(),
            mixer::hex(root),
            after.map(|(it, _)| mixer::hex(it)).unwrap_or_default(),
        ])
    };
    let rows = tree::after_each_root(detail).enumerate().map(row).collect();
    let mut sections =
        vec![Section::table("Roots", &["root", "hash", "so far"], rows).with_note(ABOUT_ROOTS)];
    if let Some(ir) = &detail.graph.ir {
        let note = format!(
            "The dump has it {}.",
            words::count(detail.graph.uses, "time")
        );
        sections.push(Section::document("Graph", "graph.txt", &ir.text).with_note(note));
    }
    sections.push(spellings(detail));
    sections
}

fn inputs(detail: &GraphLookup, name: &str) -> Section {
    let Some(tail) = detail.tail() else {
        return remark(name);
    };
    let shape_of = |index: usize| Some(detail.graph.ir.as_ref()?.inputs.get(index)?.as_str());
    let donors: HashSet<_> = tail.donors.iter().collect();
    let row = |(index, buffer): (usize, &usize)| {
        let shape = shape_of(index).unwrap_or_default();
        let donated = if donors.contains(buffer) {
            "donated"
        } else {
            ""
        };
        Row::new([&index.to_string(), shape, &buffer.to_string(), donated])
    };
    let rows = tail.sequence.iter().enumerate().map(row).collect();
    Section::table("Inputs", &["input", "shape", "buffer", ""], rows).with_note(about(name))
}

fn spellings(detail: &GraphLookup) -> Section {
    let rows = detail.graph.key.iter().flat_map(|&key| {
        [
            Row::new(["logs and the IR dump", &mixer::hex(key)]),
            Row::new(["the cache file's name", &key.to_string()]),
            Row::new(["as bytes, in hex", &hex::encode(key.to_le_bytes())]),
        ]
    });
    Section::table(
        "The key's three spellings",
        &["where", "spelling"],
        rows.collect(),
    )
    .with_note(
        "_get_graph_hash returns such bytes, but with force_ltc_data false: they are not the key \
         of the file that a step writes.",
    )
}

fn remark(name: &str) -> Section {
    Section::remark(name, about(name))
}

fn about(name: &str) -> &'static str {
    match name {
        entry::FORCE => {
            "True for a step, and false for torch.compile, a cache warm-up and _get_graph_hash. \
             It is never printed, so it is inferred from the stack, or from a second hash with \
             the other value."
        }
        entry::XLA_REVISION => {
            "The commit of PyTorch/XLA that the wheel was built from, hashed as text."
        }
        entry::TORCH_REVISION => {
            "The commit of PyTorch that the wheel was built against, hashed as text. It is not \
             read from the installed torch."
        }
        entry::SEQUENCE => {
            "For each input node, the number of the buffer behind it. Scalars of equal value \
             share one. It is guessed, and shown as inferred if the guess gives the key."
        }
        entry::DONORS => {
            "The parameters whose buffers may be reused for outputs; from 2.6, those that a step \
             updates in place. The list is guessed, and shown as inferred if the guess gives the \
             key."
        }
        entry::AUTO_SHARDING => {
            "Whether xr.use_spmd(auto=True) is in effect. SPMD mode itself enters through the roots."
        }
        entry::MESH => "Hashed as text, even with auto-sharding off.",
        _ => "Hashed as text on every device. Unset is the same as empty, but 0 is not.",
    }
}

fn listing(computation: &Computation) -> Section {
    let lines = computation.module().listing().into_iter();
    let rows = lines.map(|line| Row::new([line.text].into_iter().chain(line.source)));
    let note = if computation.rewrite.sort_maps {
        "Hashed with its maps sorted and its instructions' metadata blanked."
    } else {
        "Hashed with its metadata, as releases up to 2.5 do."
    };
    Section::listing(&computation.file, rows.collect()).with_note(note)
}

fn changes(computation: &Computation, later: &Computation) -> Section {
    let diff = computation.module().diff(later.module());
    let rows = diff.changes.into_iter().map(|change| {
        let tone = if change.kind.is_cosmetic() {
            Tone::Muted
        } else {
            Tone::Changed
        };
        let cells = [Some(change.subject), change.a, change.b, change.source];
        Row::new(cells.map(Option::unwrap_or_default)).with_tone(tone)
    });
    let section = Section::of_pair("Changes", "", &["at"], rows.collect());
    match diff.omitted {
        0 => section,
        more => section.with_note(format!(
            "{} not listed.",
            words::count(more, "further change")
        )),
    }
}
