//! A graph as the lookup that the rest of whymiss sees.

use whymiss_explain::causes::cache_turned_off;
use whymiss_model::{Content, Detail, Diagnosis, Inspected, Program};
use whymiss_report::{Control, Edit, Lookup, Problem, Section, Verification};

use crate::about::TORCH_XLA;
use crate::causes::{hazards, pair};
use crate::key::{tree, what_if};
use crate::prelude::*;
use crate::view;

const CACHE_PATH: &str = "XLA_PERSISTENT_CACHE_PATH";

pub fn with_tree(detail: GraphLookup, findings: Vec<Finding>) -> Inspected {
    let reaches_key = detail.firm_tail().is_some() && detail.key_source == Source::Logged;
    let lookup = Lookup {
        // Roots are always taken as printed, so no key is ever wholly recomputed.
        verification: reaches_key.then_some(Verification::Partial),
        missing: detail.missing(),
        entries: tree::entries(&detail),
        flags: detail.context.flags.clone(),
        ..heading(&detail)
    };
    Inspected {
        findings,
        program: program(&detail.graph),
        ..Inspected::new(&TORCH_XLA, lookup, detail)
    }
}

pub fn without_tree(detail: GraphLookup) -> Inspected {
    Inspected::new(&TORCH_XLA, heading(&detail), detail)
}

fn heading(detail @ GraphLookup { context, graph, .. }: &GraphLookup) -> Lookup {
    Lookup {
        release: context.version.as_ref().map(ToString::to_string),
        rank: context.rank,
        module: graph.name.clone().or_else(|| graph.site.clone()),
        key: graph.key.map(mixer::hex),
        key_source: detail.key_source,
        outcome: graph.outcome,
        compile_seconds: graph.compile_seconds,
        ..Lookup::default()
    }
}

fn program(graph: &Graph) -> Program {
    let (ir, meaning) = (graph.ir.as_ref(), graph.meaning());
    Program {
        // The roots cover constants, and the meaning covers the wiring.
        digest: graph.after_roots(meaning.unwrap_or(0)).map(mixer::hex),
        outline: ir.map(|ir| Program::outline_of([ir.outline])),
        content: ir.zip(meaning).map(|(ir, meaning)| Content {
            notation: if ir.is_hlo { "HLO" } else { "lazy IR" },
            digest: mixer::hex(meaning),
            entry: entry::ROOTS,
            is_conclusive: true,
        }),
        ..Program::default()
    }
}

impl Detail for GraphLookup {
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        match later.and_then(|it| it.of()) {
            Some(later) => view::between(Pair([self, later]), entry),
            None => view::of(self, entry),
        }
    }

    fn pieces(&self, entry: &str) -> Option<Section> {
        view::pieces(self, entry)
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        let findings = later.of().map(|later| pair::explain(Pair([self, later])));
        findings.unwrap_or_default()
    }

    fn diagnose(&self, later: &dyn Detail) -> Option<Diagnosis> {
        pair::diagnose(Pair([self, later.of()?]))
    }

    fn hashed_bytes(&self, name: &str) -> Option<Rc<Vec<u8>>> {
        let is_raw = name == entry::MESH || self.context.rules().raw_variables.contains(&name);
        Some(Rc::new(match self.graph.computation(name) {
            Some(it) if it.serialized.is_none() => return None,
            Some(it) => it.module().reserialized(&it.rewrite),
            None if is_raw => self.variables()?.get(name).into(),
            None => self.context.revision(name)?.into(),
        }))
    }

    fn controls(&self) -> Vec<Control> {
        self.variables().map_or_else(Vec::new, what_if::controls)
    }

    fn predict(&self, edits: &[Edit]) -> Option<Result<Inspected, Problem>> {
        let rerun = what_if::predict(self, edits).map_err(|message| Problem {
            file: "what-if".into(),
            message: message.into(),
        });
        Some(rerun.map(|rerun| {
            let has_cache = |it: &Self| !it.context.variable(CACHE_PATH).is_empty();
            let is_turned_off = has_cache(self) && !has_cache(&rerun);
            let hazards = hazards::of_context(&rerun.context);
            let mut rerun = with_tree(rerun, hazards);
            if is_turned_off {
                cache_turned_off::mark(&mut rerun, CACHE_PATH);
            }
            rerun
        }))
    }
}
