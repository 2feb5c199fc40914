//! The compiles of each launch, from its graphs or else from a metrics report.

use std::rc::Rc;

use whymiss_model::{
    Array, Artefacts, Assembly, CacheUse, Compile, Function, Inspected, Leaf, Plain, Program, Run,
    RunKind, Signature, Value,
};
use whymiss_report::{ChangeKind, CompileResult, LookupId};

use crate::causes::alone::graph_keeps_changing::Trigger;
use crate::causes::alone::{compiles_each_step, cpu_fallback, few_compiles};
use crate::key::graph::Graph;
use crate::mixer;
use crate::prelude::*;
use crate::read::metrics::Metrics;

/// Adds them to an assembly whose launches are complete.
pub fn add(artefacts: &Artefacts, assembly: &mut Assembly) {
    for run in assembly
        .runs
        .iter_mut()
        .filter(|it| it.kind == RunKind::Launch)
    {
        run.compiles = run
            .lookups
            .iter()
            .zip(0..)
            .filter_map(|(it, place)| of_graph(it, LookupId(place)))
            .collect();
    }
    for metrics in artefacts.of::<Metrics>() {
        let of_file = assembly
            .runs
            .iter()
            .filter(|it| metrics.path.starts_with(&it.origin));
        let graphs = Vec::from_iter(of_file.flat_map(|it| &it.compiles));
        let mut run = Run::new(&metrics.path, RunKind::Launch, Vec::new());
        if let Some(count @ 1..) = metrics.compiles.filter(|_| graphs.is_empty()) {
            let mut all = Compile {
                others: u32::try_from(count - 1).unwrap_or(u32::MAX - 1),
                ..Compile::of("all graphs")
            };
            all.phases.compile_seconds = metrics.compile_seconds;
            run.compiles.push(all);
        }
        run.findings.extend(
            compiles_each_step::detect(&metrics)
                .or_else(|| few_compiles::detect(&metrics, &graphs)),
        );
        run.findings.extend(cpu_fallback::detect(&metrics));
        assembly.runs.push(run);
    }
}

/// The graphs that one line runs stand for one function.
fn of_graph(inspected: &Inspected, id: LookupId) -> Option<Compile> {
    let (lookup, graph) = (
        &inspected.lookup,
        &inspected.detail.of::<GraphLookup>()?.graph,
    );
    if lookup.outcome == Outcome::Unknown || graph.repeats_key {
        return None;
    }
    let site = graph.site.as_ref().or(graph.library_site.as_ref());
    let (name, place) = site
        .and_then(|it| it.strip_suffix(')')?.split_once(" ("))
        .unzip();
    let name = name.or(lookup.module.as_deref()).unwrap_or("graph").into();
    let mut compile = Compile {
        lookups: vec![id],
        function: Rc::new(Function {
            name,
            defined_at: place.map(Into::into),
            ..Function::default()
        }),
        rank: lookup.rank,
        called_at: place.filter(|_| graph.site.is_some()).map(Into::into),
        result: if lookup.outcome == Outcome::Hit {
            CompileResult::Served
        } else {
            CompileResult::Compiled
        },
        cache: CacheUse::Unknown,
        signature: Some(Rc::new(signature(graph))),
        program: graph.key.map(|it| Program::outline_of([it])),
        notes: graph.trigger.clone().map(|it| Rc::new(Trigger(it)) as _),
        ..Compile::default()
    };
    compile.phases.compile_seconds = lookup.compile_seconds;
    Some(compile)
}

/// The inputs are compared only between graphs of the same operations.
fn signature(graph: &Graph) -> Signature {
    let mut leaves = Vec::new();
    if let Some(ir) = &graph.ir {
        let (shown, digest) = (
            words::count(ir.node_count, "operation").into(),
            Some(mixer::hex(ir.outline).into()),
        );
        let outline = Plain {
            kind: ChangeKind::Structure,
            shown,
            digest: None,
            traits: Rc::default(),
        };
        leaves.push(Leaf::new("the graph", Value::Plain(outline.clone())));
        leaves.extend(ir.inputs.iter().enumerate().map(|(index, it)| Leaf {
            depth: 1,
            ..Leaf::new(format!("input {index}"), Value::Array(Array::parse(it)))
        }));
        leaves.push(Leaf {
            tier: 1,
            ..Leaf::new("the operations", Value::Plain(Plain { digest, ..outline }))
        });
    }
    Signature {
        leaves: leaves.into_iter().map(Rc::new).collect(),
        is_partial: true,
        is_open: false,
    }
}
