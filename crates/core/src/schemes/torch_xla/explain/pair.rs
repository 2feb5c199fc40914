//! Why two graphs have different keys, or what their one key hides.

use whymiss_report::Finding;

use super::super::detail::GraphDetail;
use super::super::ir::Ir;
use super::super::{COLLECTION_COMMAND, computation, entry, sections, tree};
use super::{environment, hazards};
use crate::explain::causes::{FindingExt, torch_xla as cause};
use crate::explain::line_diff;
use crate::model::Diagnosis;

pub(in super::super) fn explain(a: &GraphDetail, b: &GraphDetail) -> Vec<Finding> {
    let variables = a.variables().zip(b.variables());
    let mut findings = Vec::new();
    if a.graph.key.is_none() || a.graph.key != b.graph.key {
        findings.extend(environment::explain(a, b));
        findings.extend(environment::other_devices(a, b));
        findings.extend(graphs(a, b));
        let has_mesh = a.context().rules.has_donors_and_sharding;
        let other_mesh = variables.filter(|_| has_mesh && a.context().mesh() != b.context().mesh());
        findings.extend(other_mesh.map(|(a, b)| environment::changed_variable(a, b, entry::MESH)));
        findings.extend(tail(a, b, findings.is_empty()));
    }
    if findings.is_empty() {
        findings.extend(
            variables
                .into_iter()
                .flat_map(|(a, b)| hazards::under_one_key(a, b)),
        );
    }
    findings
}

/// The first input whose shape changed, between graphs of the same operations.
pub(super) fn changed_input<'a>(a: &'a Ir, b: &'a Ir) -> Option<(&'a str, &'a str)> {
    let mut shapes = a
        .inputs
        .iter()
        .zip(&b.inputs)
        .map(|(old, new)| (old.as_str(), new.as_str()));
    shapes
        .find(|(old, new)| old != new)
        .filter(|_| a.outline == b.outline)
}

/// A changed computation replaces the finding about the roots, unless the dumps differ too.
fn graphs(a: &GraphDetail, b: &GraphDetail) -> impl Iterator<Item = Finding> {
    let roots = roots(a, b);
    let may_differ = a.graph.roots.is_none() || a.graph.roots != b.graph.roots;
    let changed = may_differ
        .then(|| computation::explain::pair(&a.graph.computations, &b.graph.computations))
        .flatten();
    let changed = changed.map(|finding| match b.graph.lone_computation() {
        Some(lone) => finding.entry(&lone.entry().name),
        None => finding.entry(entry::ROOTS),
    });
    let roots = roots.filter(|it| changed.is_none() || !it.evidence.is_empty());
    changed.into_iter().chain(roots)
}

fn roots(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let finding = match a.graph.roots.as_ref().zip(b.graph.roots.as_ref()) {
        Some((old, new)) if old == new => return None,
        Some(_) => changed_graph(a, b),
        None => {
            let ((old, _), (new, _)) = a.solution.tensors.zip(b.solution.tensors)?;
            if old == new || !environment::share_a_prefix(a, b)? {
                return None;
            }
            other_mode(a, b).unwrap_or_else(unseen_change)
        }
    };
    Some(finding.entry(entry::ROOTS))
}

fn changed_graph(a: &GraphDetail, b: &GraphDetail) -> Finding {
    let graphs = a.graph.ir.as_ref().zip(b.graph.ir.as_ref());
    let Some((old, new)) = graphs.filter(|(old, new)| old.is_hlo == new.is_hlo) else {
        return other_mode(a, b).unwrap_or_else(unseen_change);
    };
    if let Some((old, new)) = changed_input(old, new) {
        let finding =
            cause::GRAPH_CHANGED.finding("An input of the graph has another shape or type.");
        return finding.change("input", Some(old), Some(new));
    }
    if old.meaning == new.meaning
        || old.is_hlo && old.outline == new.outline && other_mode(a, b).is_some()
    {
        return other_mode(a, b).unwrap_or_else(|| {
            let summary = "The root hashes differ although the dumped graphs read the same, so \
                           the change is in what the dump leaves out: a constant, an attribute, a \
                           sharding, a user computation or the order of the roots.";
            cause::GRAPH_CHANGED.finding(summary).advice(
                "Dump both runs with \
                 XLA_SAVE_TENSORS_FMT=hlo, which shows these, and keep the one that differs fixed.",
            )
        });
    }
    let finding = cause::GRAPH_CHANGED.finding("The runs traced different graphs.");
    line_diff::with_changes(finding, "node", &sections::changed_nodes(old, new))
}

fn unseen_change() -> Finding {
    let summary = "The traced graphs differ; IR dumps of both runs would show how.";
    cause::GRAPH_CHANGED
        .finding(summary)
        .command(COLLECTION_COMMAND)
}

fn other_mode(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let [old, new] = [a, b].map(|it| if it.context().is_spmd { "on" } else { "off" });
    let summary = "Only one run is in SPMD mode, where every input has a sharding that enters the \
                   root hashes.";
    (old != new).then(|| {
        cause::SHARDING_CHANGED
            .finding(summary)
            .change("SPMD mode", Some(old), Some(new))
    })
}

/// The inputs of a changed graph differ as a matter of course, so they are not reported with it.
fn tail(a: &GraphDetail, b: &GraphDetail, is_unexplained: bool) -> Option<Finding> {
    let Some((old, new)) = a.tail().zip(b.tail()) else {
        return unsolved_tail(a, b).filter(|_| is_unexplained);
    };
    if old.auto_sharding != new.auto_sharding {
        let finding = cause::SHARDING_CHANGED.finding("Only one run has auto-sharding on.");
        return Some(finding.entry(entry::AUTO_SHARDING));
    }
    let (name, summary, old, new) = if old.sequence != new.sequence {
        (
            entry::SEQUENCE,
            "The graph's inputs share buffers differently, as when two scalars are equal in only \
             one run.",
            &old.sequence,
            &new.sequence,
        )
    } else {
        (
            entry::DONORS,
            "The runs donate different inputs, as when only one updates a tensor in place.",
            &old.donors,
            &new.donors,
        )
    };
    let is_same_graph = a.graph.roots.is_some() && a.graph.roots == b.graph.roots
        || a.graph.tensors.is_some() && a.graph.tensors == b.graph.tensors;
    let finding = cause::INPUTS_CHANGED.finding(summary).entry(name);
    (old != new && is_same_graph)
        .then(|| finding.change(name, Some(&tree::numbers(old)), Some(&tree::numbers(new))))
}

fn unsolved_tail(a: &GraphDetail, b: &GraphDetail) -> Option<Finding> {
    let (old, new) = a.graph.tensors.zip(b.graph.tensors)?;
    if old != new || a.graph.key.is_none() || b.graph.key.is_none() {
        return None;
    }
    let summary = "The hashes agree up to the last root, so the runs differ in which inputs share \
                   a buffer, in which are donated, or in auto-sharding.";
    let mut finding = cause::INPUTS_CHANGED
        .finding(summary)
        .entry(entry::SEQUENCE);
    if let Some((old, new)) = a
        .graph
        .input_count
        .zip(b.graph.input_count)
        .filter(|(old, new)| old != new)
    {
        finding = finding.change("buffers", Some(&old.to_string()), Some(&new.to_string()));
    }
    Some(finding)
}

pub(in super::super) fn diagnose(a: &GraphDetail, b: &GraphDetail) -> Option<Diagnosis> {
    let (reason, advice) = if a.graph.key != b.graph.key {
        if environment::differing_force(a, b).is_some() {
            (
                "A step never shares a key with torch.compile, a warm-up or .item().",
                cause::SYNC_KIND_CHANGED.fix,
            )
        } else if environment::share_a_prefix(a, b)? {
            (
                "Its inputs are shared or donated differently.",
                cause::INPUTS_CHANGED.fix,
            )
        } else {
            return None;
        }
    } else if a.graph.ir.as_ref()?.is_hlo {
        (
            "The graph hash leaves out matrix precision, a custom call's configuration, and which \
             of two like inputs an operation reads.",
            "Do not change the precision or a backend_config while a cache is in use. Restart the \
             process and empty the cache after such a change.",
        )
    } else {
        (
            "The graph hash covers each input's shape, but not which of two like inputs an \
             operation reads.",
            "Check this step's results against the CPU. To part the keys, give one of the graphs \
             an operation that the other lacks, such as a product with 1.",
        )
    };
    Some(Diagnosis { reason, advice })
}
