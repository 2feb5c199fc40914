//! What each entry opens into.

use std::collections::BTreeSet;

use whymiss_explain::line_diff::{self, Statement};
use whymiss_report::{Flag, Row, Section, Tone};

use crate::key::computation::{Computation, counterparts};
use crate::key::tree;
use crate::prelude::*;

const ABOUT_ENVIRONMENT: &str = "These are the values after the import. They are hashed once, as the \
    runtime starts, and later changes have no effect on the key. SPMD mode is not among them: it \
    enters through the roots.";
const ABOUT_TOPOLOGY: &str = "The digest of the serialized topology is never printed. Each of these \
    values gives the printed hashes, with the variables as shown; wrong variables would give \
    solutions too. On CPU it covers the devices and the host's CPU features.";
const ABOUT_ROOTS: &str = "A root's hash covers the operations under it and their inputs' shapes. \
    Constants, shardings (in SPMD mode every input has one) and user computations are hashed too, \
    though the text does not show them. Matrix precision and a custom call's configuration are not.";
const ABOUT_SPELLINGS: &str = "_get_graph_hash returns such bytes, but with force_ltc_data false: they \
    are not the key of the file that a step writes.";

pub fn of(lookup: &GraphLookup, name: &str) -> Vec<Section> {
    if let Some(computation) = lookup.graph.computation(name) {
        return vec![listing(computation)];
    }
    let (variables, all_flags) = (lookup.variables(), lookup.context.flags.iter());
    match name {
        entry::TOPOLOGY => vec![topologies(lookup)],
        entry::ENVIRONMENT => [of(lookup, entry::VARIABLES), of(lookup, entry::TOPOLOGY)].concat(),
        entry::VARIABLES => variables.map_or(vec![], |it| vec![values(it), flags(all_flags)]),
        _ if FLAG_VARIABLES.contains(&name) => {
            Vec::from_iter(variables.map(|_| flags(all_flags.filter(|it| it.origin == name))))
        }
        _ if name.starts_with("root") => roots(lookup),
        entry::SEQUENCE | entry::DONORS => vec![inputs(lookup, name)],
        entry::MESH => vec![Section::remark(name, about(name)), spellings(lookup)],
        _ => vec![Section::remark(name, about(name))],
    }
}

pub fn between(pair @ Pair([a, b]): Pair, name: &str) -> Vec<Section> {
    if let Some(new) = b.graph.computation(name).or(a.graph.computation(name)) {
        let by_name = pair.both(|it| it.graph.computation(name));
        let changes = by_name.or_else(|| counterparts(pair)).map(changes);
        let changes = changes.filter(|it| it.row_count > 0);
        return changes.into_iter().chain([listing(new)]).collect();
    }
    let is_environment = name == entry::ENVIRONMENT || name == entry::VARIABLES;
    let rows = if is_environment || FLAG_VARIABLES.contains(&name) {
        let lines = pair.both(|it| it.variables().map(hashed_lines));
        lines.map(|[old, new]| line_diff::rows(&old, &new))
    } else {
        let graphs = pair.both(|it| it.graph.ir.as_ref().filter(|_| name.starts_with("root")));
        graphs.map(|[old, new]| old.changed_nodes(new))
    };
    let rows = rows.filter(|it| !it.is_empty());
    let mut sections = Vec::from_iter(rows.map(|rows| Section::listing("Changes", rows)));
    let (old, new) = (of(a, name), of(b, name));
    if old == new {
        sections.extend(old);
    } else {
        sections.extend(old.into_iter().map(|it| it.of_side(0)));
        sections.extend(new.into_iter().map(|it| it.of_side(1)));
    }
    sections
}

pub fn pieces(lookup: &GraphLookup, name: &str) -> Option<Section> {
    let piece = |piece: &str, digest| Row::new([piece, &mixer::hex(digest)]);
    let table = |rows| Section::table("Pieces", &["piece", "digest"], rows);
    let remark = |note| Section::remark("Pieces", note);
    Some(match name {
        entry::VARIABLES => {
            let variables = lookup.variables()?;
            let names = variables.hashed_names();
            table(names.map(|it| piece(it, variables.digest_of(it))).collect())
                .with_note("Its digest is a fold of those of the variables.")
        }
        _ if FLAG_VARIABLES.contains(&name) => {
            let note =
                "The flags that count are sorted and hashed one by one. Its digest is their fold.";
            let tokens = lookup.variables()?.hashed_tokens(name);
            table(tokens.map(|it| piece(it, mixer::data(it))).collect()).with_note(note)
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

/// A line for each hashed flag, and for each variable that is hashed whole.
fn hashed_lines(variables: &Variables) -> Vec<Statement> {
    let flags = FLAG_VARIABLES.iter().flat_map(|name| {
        let tokens = variables.hashed_tokens(name);
        tokens.map(move |token| format!("{name}: {token}"))
    });
    let raw = variables.rules.raw_variables.iter();
    let raw = raw.map(|name| format!("{name}={}", variables.get(name)));
    flags.chain(raw).map(Statement::plain).collect()
}

fn values(variables: &Variables) -> Section {
    let row = |name| Row::new([name, variables.value(name).unwrap_or("(unset)")]);
    let rows = variables.hashed_names().map(row).collect();
    Section::table("Variables", &["variable", "value"], rows).with_note(ABOUT_ENVIRONMENT)
}

fn flags<'a>(flags: impl Iterator<Item = &'a Flag>) -> Section {
    let rows = flags.map(|flag| {
        let verdict = if flag.included { "in" } else { "out" };
        let tone = match flag.warning {
            Some(_) => Tone::Warning,
            None if flag.included => Tone::Plain,
            None => Tone::Muted,
        };
        let why = [&flag.reason].into_iter().chain(&flag.warning).join("; ");
        Row::new([&flag.flag, &flag.origin, verdict, &why]).with_tone(tone)
    });
    Section::table("Flags", &["flag", "from", "key", "why"], rows.collect())
        .with_note("The hashed flags are sorted first, so their order does not count.")
}

fn topologies(lookup: &GraphLookup) -> Section {
    let variables = lookup.context.variables_digest;
    let candidates = BTreeSet::from_iter(lookup.origins().map(|it| {
        let topology = variables.map_or(String::new(), |digest| mixer::hex(it.topology(digest)));
        [it.force.to_string(), mixer::hex(it.environment), topology]
    }));
    let columns = [entry::FORCE, entry::ENVIRONMENT, entry::TOPOLOGY];
    let rows = candidates.into_iter().map(Row::new).collect();
    Section::table("Inferred solutions", &columns, rows).with_note(ABOUT_TOPOLOGY)
}

fn roots(lookup: &GraphLookup) -> Vec<Section> {
    let rows = tree::after_each_root(lookup).map(|(index, root, after)| {
        let after = after.filter(|(_, source)| source.is_firm());
        let after = after.map_or(String::new(), |(it, _)| mixer::hex(it));
        Row::new([index.to_string(), mixer::hex(root), after])
    });
    let table = Section::table("Roots", &["root", "hash", "so far"], rows.collect());
    let mut sections = vec![table.with_note(ABOUT_ROOTS), spellings(lookup)];
    if let Some(ir) = &lookup.graph.ir {
        let uses = words::count(lookup.graph.uses, "time");
        let graph = Section::document("Graph", "graph.txt", &ir.text);
        sections.insert(1, graph.with_note(format!("The dump has it {uses}.")));
    }
    sections
}

fn inputs(lookup: &GraphLookup, name: &str) -> Section {
    let Some(tail) = lookup.firm_tail() else {
        return Section::remark(name, about(name));
    };
    let shape_of = |index: usize| Some(lookup.graph.ir.as_ref()?.inputs.get(index)?.as_str());
    let row = |(index, buffer): (usize, &usize)| {
        let shape = shape_of(index).unwrap_or_default();
        let is_donor = tail.donors.contains(buffer);
        let donated = if is_donor { "donated" } else { "" };
        Row::new([&index.to_string(), shape, &buffer.to_string(), donated])
    };
    let rows = tail.sequence.iter().enumerate().map(row).collect();
    Section::table("Inputs", &["input", "shape", "buffer", ""], rows).with_note(about(name))
}

fn spellings(lookup: &GraphLookup) -> Section {
    let rows = lookup.graph.key.map_or(Vec::new(), |key| {
        vec![
            Row::new(["logs and the IR dump", &mixer::hex(key)]),
            Row::new(["the cache file's name", &key.to_string()]),
            Row::new(["as bytes, in hex", &format!("{:032x}", key.swap_bytes())]),
        ]
    });
    Section::table("The key's three spellings", &["where", "spelling"], rows)
        .with_note(ABOUT_SPELLINGS)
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
    let note = match computation.rewrite.sort_maps {
        true => "Hashed with its maps sorted and its instructions' metadata blanked.",
        false => "Hashed with its metadata, as releases up to 2.5 do.",
    };
    Section::listing(&computation.file, rows.collect()).with_note(note)
}

fn changes([old, new]: [&Computation; 2]) -> Section {
    let diff = old.module().diff(new.module());
    let rows = diff.changes.into_iter().map(|change| {
        let tone = match change.kind.is_cosmetic() {
            true => Tone::Muted,
            false => Tone::Changed,
        };
        let cells = [Some(change.subject), change.a, change.b, change.source];
        Row::new(cells.map(Option::unwrap_or_default)).with_tone(tone)
    });
    let omitted = words::count(diff.omitted, "further change");
    let mut section = Section::of_pair("Changes", "", &["at"], rows.collect());
    section.note = (diff.omitted > 0).then(|| format!("{omitted} not listed."));
    section
}
