//! The lookup that a rerun with other variables would make, on the topology that was solved for.

use whymiss_model::agreed;
use whymiss_report::{Control, Edit, Setting};

use super::solve::{Prefix, Start};
use super::variables::{DEVICE_VARIABLES, USE_SPMD};
use crate::prelude::*;

/// These change what is traced, and root hashes cannot be recomputed.
const GRAPH_VARIABLES: &[&str] = &[
    USE_SPMD,
    "XLA_AUTO_SPMD",
    "XLA_USE_BF16",
    "XLA_DOWNCAST_BF16",
    "XLA_USE_32BIT_LONG",
    "XLA_DISABLE_FUNCTIONALIZATION",
    "XLA_ENABLE_PARAM_ALIASING",
    "XLA_NO_SPECIAL_SCALARS",
];

pub fn controls(variables: &Variables) -> Vec<Control> {
    let mesh = variables
        .rules
        .has_donors_and_sharding
        .then_some(entry::MESH);
    let hashed: Vec<&str> = variables.hashed_names().chain(mesh).collect();
    let control = |name: &str| Control {
        setting: Setting::Variable(name.to_owned()),
        value: variables.value(name).map(str::to_owned),
        choices: Vec::new(),
        flags: Vec::new(),
        prominent: hashed.contains(&name),
    };
    let others = variables.values.keys().map(String::as_str);
    let names = hashed.iter().copied().chain(others).unique();
    names.map(control).collect()
}

pub fn predict(old: &GraphLookup, edits: &[Edit]) -> Result<GraphLookup, &'static str> {
    let before = old.variables();
    let before = before.ok_or("the run's variables are not known; add its config.json")?;
    let mut context = Context::clone(&old.context);
    context.variables = Some(edited(before, edits)?);
    let changes = |name: &&str| before.get(name) != context.variable(name);
    let moves_devices = DEVICE_VARIABLES.iter().any(changes);
    let moves_graph = GRAPH_VARIABLES.iter().any(changes);
    if changes(&USE_SPMD) {
        context.is_spmd = context.is_on(USE_SPMD);
    }
    let mut new = old.clone();
    new.context = context.shared();
    let context = &new.context;
    let moves_variables = context.variables_digest != old.context.variables_digest;
    let moves_mesh = context.sharding_digests(false) != old.context.sharding_digests(false);
    let graph = &mut new.graph;
    graph.outcome = Outcome::Unknown;
    (graph.compile_seconds, graph.load_error, graph.tensors) = (None, None, None);
    if moves_graph {
        (graph.roots, graph.ir, new.tensors, new.tail) = (None, None, None, None);
    }
    if moves_devices {
        (new.prefix, new.tensors) = (None, None);
    } else if moves_variables {
        new.prefix = moved_prefix(old, context).map(Rc::new);
        let tensors = |it: &Rc<Prefix>| Some((agreed(it.after_roots(graph))?, it.source));
        new.tensors = new.prefix.as_ref().and_then(tensors);
    }
    let key = match moves_devices || moves_graph || moves_variables || moves_mesh {
        true => key(&new),
        false => graph.key.map(|it| (it, old.key_source)),
    };
    new.graph.key = key.map(|(key, _)| key);
    let at_best = before.source.max(Source::Predicted);
    new.key_source = key.map_or(Source::Unknown, |(_, source)| source.max(at_best));
    Ok(new)
}

/// The variables of the rerun, after its import.
fn edited(before: &Variables, edits: &[Edit]) -> Result<Variables, &'static str> {
    let mut variables = before.clone();
    for edit in edits {
        let Setting::Variable(name) = &edit.setting else {
            return Err("only environment variables can be changed for PyTorch/XLA");
        };
        variables.set(name, edit.value.as_deref());
    }
    variables.import(before);
    variables.source = variables.source.max(Source::Predicted);
    Ok(variables)
}

/// Each candidate keeps its topology and takes the new variables.
fn moved_prefix(old: &GraphLookup, new: &Context) -> Option<Prefix> {
    let (prefix, revisions) = (old.prefix.as_ref()?, new.revision_digests()?);
    let (from, to) = (old.context.variables_digest?, new.variables_digest?);
    let moved = |start: &Start| {
        let mut origin = start.origin?;
        origin.environment = mixer::combine(to, origin.topology(from));
        Some(origin.start(&revisions))
    };
    Some(Prefix {
        candidates: prefix.candidates.iter().map(moved).collect::<Option<_>>()?,
        source: prefix.source.max(new.variables_entry.source),
        force: prefix.force,
    })
}

fn key(lookup: &GraphLookup) -> entry::Known {
    let ((tensors, certainty), (tail, source)) = (lookup.tensors?, lookup.tail.as_ref()?);
    let key = mixer::fold(tensors, tail.digests(&lookup.context));
    Some((key, certainty.max(*source)))
}
