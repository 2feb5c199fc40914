//! The fold as entries. A digest is given only where every candidate solution has the same one.

use whymiss_model::{agreed, words};
use whymiss_report::{Entry, Source};

use super::computation::Use;
use super::entry::{self, Known, node, spelled, text_node};
use super::lookup::GraphLookup;
use super::solve::{Origin, Tail};
use crate::mixer;

/// The section on the roots lists them all.
const MAX_ROOTS_DRAWN: usize = 8;

pub fn entries(detail: &GraphLookup) -> Vec<Entry> {
    if let Some(computation) = detail.graph.lone_computation() {
        return vec![computation.entry()];
    }
    let (revisions, tail) = (revisions(detail), tail(detail));
    let mut roots = roots(detail);
    std::rc::Rc::make_mut(&mut roots.children)
        .extend(detail.graph.computations.iter().map(Use::entry));
    let start = [force(detail), environment(detail)].into_iter();
    let mut entries: Vec<Entry> = start.chain(revisions).chain([roots]).chain(tail).collect();
    if let Some(last) = entries.last_mut() {
        let key = detail.graph.key.map(|key| (key, detail.key_source));
        (last.cumulative, last.cumulative_source) = spelled(key);
    }
    entries
}

/// Whatever follows from the solved environment, if all its candidates agree on it.
fn solved(detail: &GraphLookup, value: impl Fn(Origin) -> u128) -> Known {
    let prefix = detail.solution.prefix.as_ref()?;
    let value = agreed(prefix.candidates.iter().map(|it| it.origin.map(&value)))??;
    Some((value, prefix.certainty()))
}

fn force(detail: &GraphLookup) -> Entry {
    let digest = detail
        .force()
        .map(|it| (mixer::switch(it), Source::Inferred));
    let summary = detail.force().map(|force| match force {
        true => "true: a step, or .cpu()".into(),
        false => "false: torch.compile, a warm-up or .item()".into(),
    });
    Entry {
        note: digest
            .is_none()
            .then(|| "It is never printed, and nothing here settles it.".into()),
        ..node(entry::FORCE, digest, digest, summary)
    }
}

fn environment(detail: &GraphLookup) -> Entry {
    let own = solved(detail, |origin| origin.environment);
    let variables = &detail.shared.variables_entry;
    let topology = detail.shared.variables_digest.and_then(|digest| {
        let (topology, source) = solved(detail, |origin| origin.topology(digest))?;
        // A what-if moves the environment, but keeps the topology that was solved for.
        let source = source.max(variables.source);
        Some((
            topology,
            if source.is_firm() {
                Source::Inferred
            } else {
                source
            },
        ))
    });
    let candidates = detail
        .solution
        .prefix
        .as_ref()
        .map_or(0, |it| it.origins().count());
    let note = match (own, candidates) {
        (Some(_), _) if topology.is_some() => {
            "Solved for: it holds if the variables are right.".into()
        }
        (Some(_), _) => "It can be solved for once the variables are known.".into(),
        (None, 0) => "Solving for it takes the release and a hash from the verbose log.".into(),
        (None, several) => {
            format!("{several} values fit what was printed; a second graph may settle it.")
        }
    };
    let topology = Entry {
        note: Some(note),
        ..node(entry::TOPOLOGY, topology, own, None)
    };
    Entry {
        summary: variables.summary.clone(),
        note: own
            .is_none()
            .then(|| "The topology's digest is not known.".into()),
        children: vec![variables.clone(), topology].into(),
        ..node(entry::ENVIRONMENT, own, solved(detail, Origin::state), None)
    }
}

fn revisions(detail: &GraphLookup) -> Vec<Entry> {
    let context = detail.context();
    let digests = context.revision_digests().unwrap_or_default();
    let revision = |(index, (name, text)): (usize, (&str, Option<&str>))| {
        let cumulative = if name == entry::XLA_REVISION {
            prefix(detail)
        } else {
            solved(detail, |it| {
                mixer::fold(it.state(), digests.iter().copied().take(index + 1))
            })
        };
        match text {
            Some(text) => text_node(name, text, Source::Recomputed, cumulative),
            None => Entry {
                note: Some(
                    "It comes with the release, which is in config.json or pip freeze.".into(),
                ),
                ..node(name, None, cumulative, None)
            },
        }
    };
    context
        .hashed_revisions()
        .enumerate()
        .map(revision)
        .collect()
}

fn prefix(detail: &GraphLookup) -> Known {
    let prefix = detail.solution.prefix.as_ref()?;
    Some((prefix.value()?, prefix.source))
}

/// The running hash after each root.
pub fn after_each_root(detail: &GraphLookup) -> impl Iterator<Item = (u128, Known)> {
    let roots = detail.graph.roots.as_deref().unwrap_or_default();
    roots.iter().scan(prefix(detail), |state, &root| {
        *state = state.map(|(it, source)| (mixer::combine(it, root), source.max(Source::Inferred)));
        Some((root, *state))
    })
}

fn roots(detail: &GraphLookup) -> Entry {
    let graph = &detail.graph;
    let mut entry = node(entry::ROOTS, None, detail.solution.tensors, None);
    let Some(roots) = &graph.roots else {
        entry.note = Some("Their hashes are in the XLA_SAVE_TENSORS_FILE dump.".into());
        return entry;
    };
    if let [only] = **roots {
        (entry.digest, entry.source) = spelled(Some((only, Source::Logged)));
    } else {
        let digest = mixer::fold(0, roots.iter().copied());
        (entry.digest, entry.source) = spelled(Some((digest, Source::Logged)));
        entry.note =
            Some("The library folds in each root alone; this digest is their fold from 0.".into());
        let child = |(index, (root, after))| {
            node(
                &format!("root {index}"),
                Some((root, Source::Logged)),
                after,
                None,
            )
        };
        entry.children = after_each_root(detail)
            .enumerate()
            .take(MAX_ROOTS_DRAWN)
            .map(child)
            .collect::<Vec<_>>()
            .into();
    }
    let mut summary = words::count(roots.len(), "root");
    if let Some(ir) = &graph.ir {
        summary = format!("{summary}, {}", words::count(ir.node_count, "node"));
    }
    if detail.context().is_spmd {
        summary.push_str(", with SPMD shardings");
    }
    entry.summary = Some(summary);
    entry
}

fn tail(detail: &GraphLookup) -> Vec<Entry> {
    let Some((tail, source)) = &detail.solution.tail else {
        return unsolved_tail(detail);
    };
    let mut state = detail
        .solution
        .tensors
        .map(|(it, certainty)| (it, certainty.max(*source)));
    let mut after = |digest: Option<u128>| {
        state = state.map(|(it, source)| (mixer::fold(it, digest), source));
        state
    };
    let own = |digest| Some((digest, *source));
    let Tail {
        sequence,
        donors,
        auto_sharding,
    } = tail;
    let digest = mixer::list(sequence);
    let mut entries = vec![node(
        entry::SEQUENCE,
        own(digest),
        after(Some(digest)),
        Some(numbers(sequence)),
    )];
    if detail.context().rules.has_donors_and_sharding {
        let digest = mixer::list(donors);
        let folded = (!donors.is_empty()).then_some(digest);
        let summary = folded.map_or_else(|| "none, so not folded in".into(), |_| numbers(donors));
        entries.push(node(
            entry::DONORS,
            own(digest),
            after(folded),
            Some(summary),
        ));
        let digest = mixer::switch(*auto_sharding);
        let summary = if *auto_sharding { "on" } else { "off" }.into();
        entries.push(node(
            entry::AUTO_SHARDING,
            own(digest),
            after(Some(digest)),
            Some(summary),
        ));
        let stated = detail
            .variables()
            .map(|it| it.source)
            .filter(|it| it.is_firm());
        entries.push(text_node(
            entry::MESH,
            detail.context().mesh(),
            stated.unwrap_or(*source),
            None,
        ));
    }
    entries
}

fn unsolved_tail(detail: &GraphLookup) -> Vec<Entry> {
    let unknown = |name| Entry {
        note: Some("It is never printed, and no guess was confirmed.".into()),
        ..node(name, None, None, None)
    };
    let mut entries = vec![unknown(entry::SEQUENCE)];
    entries[0].summary = detail
        .graph
        .input_count
        .map(|count| words::count(count, "buffer"));
    if detail.context().rules.has_donors_and_sharding {
        entries.extend([unknown(entry::DONORS), unknown(entry::AUTO_SHARDING)]);
        entries.push(match detail.variables() {
            Some(it) => text_node(entry::MESH, it.get(entry::MESH), it.source, None),
            None => unknown(entry::MESH),
        });
    }
    entries
}

pub fn numbers(values: &[usize]) -> String {
    words::shorten(&format!("{values:?}"), 80)
}
