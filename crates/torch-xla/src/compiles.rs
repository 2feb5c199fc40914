//! The compiles of each launch, from its graphs or else from a metrics report.

use itertools::chain;
use whymiss_model::{
    Array, Artefacts, Compile, Inspected, Leaf, Program, Run, RunKind, Signature, Value,
};
use whymiss_report::{ChangeKind, CompileResult, LookupId};

use crate::causes::alone::graph_keeps_changing::Trigger;
use crate::causes::alone::{compiles_each_step, cpu_fallback, few_compiles};
use crate::prelude::*;
use crate::read::{ir::Ir, metrics::Metrics};

/// Adds them to runs whose lookups are complete.
pub fn add(artefacts: &Artefacts, runs: &mut Vec<Run>) {
    for run in runs.iter_mut().filter(|it| it.kind == RunKind::Launch) {
        run.compiles = run.lookups.iter().zip(0..).filter_map(of_graph).collect();
    }
    for metrics in artefacts.of::<Metrics>() {
        let is_of_file = |run: &&Run| metrics.path.starts_with(&run.origin);
        let graphs = Vec::from_iter(runs.iter().filter(is_of_file).flat_map(|it| &it.compiles));
        let mut run = Run::new(&metrics.path, RunKind::Launch, Vec::new());
        if let Some(count @ 1..) = metrics.compiles.filter(|_| graphs.is_empty()) {
            let all = run.compiles.push_mut(Compile::of("all graphs"));
            all.others = u32::try_from(count - 1).unwrap_or(u32::MAX - 1);
            all.phases.compile_seconds = metrics.compile_seconds;
        }
        let verdict = compiles_each_step::detect(&metrics);
        let verdict = verdict.or_else(|| few_compiles::detect(&metrics, &graphs));
        run.findings = chain(verdict, cpu_fallback::detect(&metrics)).collect();
        runs.push(run);
    }
}

/// The graphs that one line runs stand for one function.
fn of_graph((Inspected { lookup, detail, .. }, id): (&Inspected, u32)) -> Option<Compile> {
    let graph = &detail.of::<GraphLookup>()?.graph;
    let result = match graph.outcome {
        _ if graph.repeats_key => return None,
        Outcome::Unknown => return None,
        Outcome::Hit => CompileResult::Served,
        _ => CompileResult::Compiled,
    };
    let site = graph.site.as_ref().or(graph.library_site.as_ref());
    let frame = site.and_then(|it| it.strip_suffix(')')?.split_once(" ("));
    let (name, place) = frame.unzip();
    let leaves = graph.ir.iter().flat_map(|ir| leaves(ir));
    let mut compile = Compile {
        lookups: vec![LookupId(id)],
        rank: lookup.rank,
        called_at: place.filter(|_| graph.site.is_some()).map(Into::into),
        result,
        signature: Some(Rc::new(Signature {
            leaves: leaves.map(Rc::new).collect(),
            is_partial: true,
            is_open: false,
        })),
        program: graph.key.map(|it| Program::outline_of([it])),
        notes: graph.trigger.clone().map(|it| Rc::new(Trigger(it)) as _),
        ..Compile::of(name.or(lookup.module.as_deref()).unwrap_or("graph"))
    };
    Rc::make_mut(&mut compile.function).defined_at = place.map(Into::into);
    compile.phases.compile_seconds = graph.compile_seconds;
    Some(compile)
}

/// The inputs are compared only between graphs of the same operations.
fn leaves(ir: &Ir) -> Vec<Leaf> {
    let size = words::count(ir.node_count, "operation");
    let mut outline = Value::plain(ChangeKind::Structure, size);
    let mut leaves = vec![Leaf::new("the graph", outline.clone())];
    for (index, shape) in ir.inputs.iter().enumerate() {
        let input = Leaf::new(format!("input {index}"), Value::Array(Array::parse(shape)));
        leaves.push(Leaf { depth: 1, ..input });
    }
    if let Value::Plain(outline) = &mut outline {
        outline.digest = Some(mixer::hex(ir.outline).into());
    }
    leaves.push_mut(Leaf::new("the operations", outline)).tier = 1;
    leaves
}
