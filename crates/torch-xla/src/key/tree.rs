//! The fold as entries. A digest is given only where every candidate solution has the same one.

use whymiss_model::agreed;
use whymiss_report::Entry;

use super::computation::Use;
use super::entry::{Known, described, node, text_node, unknown};
use super::solve::{Origin, Tail};
use crate::prelude::*;

/// The section on the roots lists them all.
const MAX_ROOTS_DRAWN: usize = 8;

pub fn entries(lookup: &GraphLookup) -> Vec<Entry> {
    let graph = &lookup.graph;
    if let Some(computation) = graph.lone_computation() {
        return vec![computation.entry()];
    }
    let mut roots = roots(lookup);
    Rc::make_mut(&mut roots.children).extend(graph.computations.iter().map(Use::entry));
    let mut entries = vec![force(lookup), environment(lookup)];
    entries.extend(revisions(lookup).chain([roots]).chain(tail(lookup)));
    if let Some(last) = entries.last_mut() {
        (last.cumulative, last.cumulative_source) = (graph.key.map(mixer::hex), lookup.key_source);
    }
    entries
}

/// Whatever follows from the solved environment, if all its candidates agree on it.
fn solved(lookup: &GraphLookup, value: impl Fn(Origin) -> u128) -> Known {
    let prefix = lookup.prefix.as_ref()?;
    let value = agreed(prefix.candidates.iter().map(|it| it.origin.map(&value)))??;
    Some((value, prefix.certainty()))
}

fn force(lookup: &GraphLookup) -> Entry {
    let Some(force) = lookup.force() else {
        let note = "It is never printed, and nothing here settles it.";
        return unknown(entry::FORCE, None, note);
    };
    let digest = Some((mixer::switch(force), Source::Inferred));
    let summary = match force {
        true => "true: a step, or .cpu()",
        false => "false: torch.compile, a warm-up or .item()",
    };
    described(entry::FORCE, digest, digest, summary)
}

fn environment(lookup: &GraphLookup) -> Entry {
    let own = solved(lookup, |origin| origin.environment);
    let variables = &lookup.context.variables_entry;
    let topology = lookup.context.variables_digest.and_then(|digest| {
        let (topology, source) = solved(lookup, |origin| origin.topology(digest))?;
        // A what-if moves the environment, but keeps the topology that was solved for.
        let doubt = Some(source.max(variables.source)).filter(|it| !it.is_firm());
        Some((topology, doubt.unwrap_or(Source::Inferred)))
    });
    let note = match (topology, own, lookup.origins().count()) {
        (Some(_), Some(_), _) => "Solved for: it holds if the variables are right.",
        (_, Some(_), _) => "It can be solved for once the variables are known.",
        (.., 0) => "Solving for it takes the release and a hash from the verbose log.",
        (.., count) => {
            &format!("{count} values fit what was printed; a second graph may settle it.")
        }
    };
    let mut topology = node(entry::TOPOLOGY, topology, own);
    topology.note = Some(note.into());
    let why_unknown = "The topology's digest is not known.";
    Entry {
        summary: variables.summary.clone(),
        note: own.is_none().then(|| why_unknown.into()),
        children: vec![variables.clone(), topology].into(),
        ..node(entry::ENVIRONMENT, own, solved(lookup, Origin::state))
    }
}

pub fn variables(variables: Option<&Variables>) -> Entry {
    let Some(variables @ &Variables { source, .. }) = variables else {
        let note = "They are in config.json, or in the output of env.";
        return unknown(entry::VARIABLES, None, note);
    };
    let (mut state, mut flag_count) = (0, 0);
    let child = |name| {
        let digest = variables.digest_of(name);
        state = mixer::combine(state, digest);
        let so_far = Some((state, source));
        if !FLAG_VARIABLES.contains(&name) {
            return text_node(name, variables.get(name), source, so_far);
        }
        let hashed = variables.hashed_tokens(name).len();
        let left_out = variables.tokens(name).count() - hashed;
        flag_count += hashed;
        let summary = format!("{hashed} in, {left_out} out");
        described(name, Some((digest, source)), so_far, &summary)
    };
    let doubt = "Without a whole config.json, variables that are not shown are taken to be unset.";
    let children = Rc::new(variables.hashed_names().map(child).collect());
    let digest = Some((state, source));
    Entry {
        children,
        summary: Some(words::count(flag_count, "hashed flag")),
        note: (source == Source::Assumed).then(|| doubt.into()),
        ..node(entry::VARIABLES, digest, digest)
    }
}

fn revisions(lookup: &GraphLookup) -> impl Iterator<Item = Entry> {
    let note = "It comes with the release, which is in config.json or pip freeze.";
    lookup.context.revisions.iter().map(|(name, text)| {
        let digest = text.as_ref().map(mixer::data);
        let cumulative = match *name {
            entry::XLA_REVISION => prefix(lookup),
            _ => solved(lookup, |it| mixer::fold(it.state(), digest)),
        };
        match text {
            Some(text) => text_node(name, text, Source::Recomputed, cumulative),
            None => unknown(name, cumulative, note),
        }
    })
}

fn prefix(lookup: &GraphLookup) -> Known {
    let prefix = lookup.prefix.as_ref()?;
    Some((prefix.value()?, prefix.source))
}

/// Each root with its place, and the running hash after it.
pub fn after_each_root(lookup: &GraphLookup) -> impl Iterator<Item = (usize, u128, Known)> {
    let roots = lookup.graph.roots.as_deref().unwrap_or_default();
    let mut state = prefix(lookup).map(|(it, source)| (it, source.max(Source::Inferred)));
    roots.iter().enumerate().map(move |(index, &root)| {
        state = state.map(|(it, source)| (mixer::combine(it, root), source));
        (index, root, state)
    })
}

fn roots(lookup: &GraphLookup) -> Entry {
    let Some(roots) = &lookup.graph.roots else {
        let note = "Their hashes are in the XLA_SAVE_TENSORS_FILE dump.";
        return unknown(entry::ROOTS, lookup.tensors, note);
    };
    let logged = |digest| Some((digest, Source::Logged));
    let digest = match **roots {
        [only] => only,
        _ => mixer::fold(0, roots.iter().copied()),
    };
    let mut entry = node(entry::ROOTS, logged(digest), lookup.tensors);
    if roots.len() != 1 {
        let note = "The library folds in each root alone; this digest is their fold from 0.";
        let drawn = after_each_root(lookup).take(MAX_ROOTS_DRAWN);
        let child = |(index, root, after)| node(&format!("root {index}"), logged(root), after);
        (entry.note, entry.children) = (Some(note.into()), Rc::new(drawn.map(child).collect()));
    }
    let summary = entry.summary.insert(words::count(roots.len(), "root"));
    if let Some(ir) = &lookup.graph.ir {
        summary.extend([", ", &words::count(ir.node_count, "node")]);
    }
    if lookup.context.is_spmd {
        summary.push_str(", with SPMD shardings");
    }
    entry
}

fn tail(lookup: &GraphLookup) -> Vec<Entry> {
    let context = &lookup.context;
    let note = "It is never printed, and no guess was confirmed.";
    let unsolved = |name| unknown(name, None, note);
    let [mut sequence, donors, auto_sharding] = match &lookup.tail {
        Some((tail, source)) => solved_tail(tail, *source, lookup.tensors),
        None => [entry::SEQUENCE, entry::DONORS, entry::AUTO_SHARDING].map(unsolved),
    };
    if let (None, Some(count)) = (&lookup.tail, lookup.graph.input_count) {
        sequence.summary = Some(words::count(count, "buffer"));
    }
    if !context.rules().has_donors_and_sharding {
        return vec![sequence];
    }
    let stated = lookup.variables().map(|it| it.source);
    let solved = lookup.tail.as_ref().map(|(_, source)| *source);
    let mesh = match stated.filter(|it| it.is_firm()).or(solved).or(stated) {
        Some(source) => text_node(entry::MESH, context.variable(entry::MESH), source, None),
        None => unsolved(entry::MESH),
    };
    vec![sequence, donors, auto_sharding, mesh]
}

fn solved_tail(tail: &Tail, source: Source, mut state: Known) -> [Entry; 3] {
    let mut next = |name, digest, is_folded: bool, summary: &str| {
        let folded = is_folded.then_some(digest);
        state = state.map(|(it, certainty)| (mixer::fold(it, folded), certainty.max(source)));
        described(name, Some((digest, source)), state, summary)
    };
    let mut list = |name, values: &[usize], is_folded| match is_folded {
        true => next(name, mixer::list(values), true, &numbers(values)),
        false => next(name, mixer::list(values), false, "none, so not folded in"),
    };
    let setting = if tail.auto_sharding { "on" } else { "off" };
    let switch = mixer::switch(tail.auto_sharding);
    [
        list(entry::SEQUENCE, &tail.sequence, true),
        list(entry::DONORS, &tail.donors, !tail.donors.is_empty()),
        next(entry::AUTO_SHARDING, switch, true, setting),
    ]
}

pub fn numbers(values: &[usize]) -> String {
    words::shorten(&format!("{values:?}"), 80)
}
