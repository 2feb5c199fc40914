//! A graph as the lookup that the rest of whymiss sees.

use std::rc::Rc;

use whymiss_model::{Content, Detail, Diagnosis, Inspected, Program};
use whymiss_report::{Control, Edit, Lookup, Problem, Section, Source, Verification};

use crate::about::TORCH_XLA;
use crate::key::{tree, what_if};
use crate::prelude::*;
use crate::{causes, mixer, view};

pub fn inspect(detail: GraphLookup, findings: Vec<Finding>) -> Inspected {
    let reaches_key = detail.tail().is_some() && detail.key_source == Source::Logged;
    let (entries, missing, flags) = (
        tree::entries(&detail),
        detail.missing(),
        detail.shared.flags.clone().into(),
    );
    let mut inspected = without_tree(detail);
    inspected.findings = findings;
    inspected.lookup = Lookup {
        // Roots are always taken as printed, so no key is ever wholly recomputed.
        verification: reaches_key.then_some(Verification::Partial),
        missing: missing.into_iter().map(str::to_owned).collect(),
        entries,
        flags,
        ..inspected.lookup
    };
    inspected
}

pub fn without_tree(detail: GraphLookup) -> Inspected {
    let graph = &detail.graph;
    let lookup = Lookup {
        release: detail.context().version.as_ref().map(ToString::to_string),
        rank: detail.shared.rank,
        module: graph.name.clone().or_else(|| graph.site.clone()),
        key: graph.key.map(mixer::hex),
        key_source: detail.key_source,
        outcome: graph.outcome,
        compile_seconds: graph.compile_seconds,
        ..Lookup::default()
    };
    let program = Program {
        cache: "",
        digest: graph.program().map(mixer::hex),
        outline: graph
            .ir
            .as_ref()
            .map(|ir| Program::outline_of([ir.outline])),
        signature: None,
        table: None,
        content: graph.ir.as_ref().and_then(|ir| {
            Some(Content {
                notation: if ir.is_hlo { "HLO" } else { "lazy IR" },
                digest: mixer::hex(ir.meaning?),
                entry: entry::ROOTS,
                is_conclusive: true,
            })
        }),
    };
    Inspected {
        program,
        ..Inspected::new(&TORCH_XLA, lookup, detail)
    }
}

const CACHE_PATH: &str = "XLA_PERSISTENT_CACHE_PATH";

impl Detail for GraphLookup {
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        match later.and_then(|it| it.of()) {
            Some(later) => view::between(self, later, entry),
            None => view::of(self, entry),
        }
    }

    fn pieces(&self, entry: &str) -> Option<Section> {
        view::pieces(self, entry)
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        later
            .of()
            .map(|later| causes::pair::explain([self, later]))
            .unwrap_or_default()
    }

    fn diagnose(&self, later: &dyn Detail) -> Option<Diagnosis> {
        causes::pair::diagnose([self, later.of()?])
    }

    fn hashed_bytes(&self, name: &str) -> Option<Rc<Vec<u8>>> {
        GraphLookup::hashed_bytes(self, name)
    }

    fn controls(&self) -> Vec<Control> {
        self.variables()
            .map_or_else(Vec::new, |it| what_if::controls(it, self.context()))
    }

    fn predict(&self, edits: &[Edit]) -> Option<Result<Inspected, Problem>> {
        Some(what_if::predict(self, edits).map(|rerun| {
            let hazards = causes::hazards::of_context(rerun.context());
            let has_cache = |it: &Self| {
                it.variables()
                    .is_some_and(|it| !it.get(CACHE_PATH).is_empty())
            };
            let is_turned_off = has_cache(self) && !has_cache(&rerun);
            let mut rerun = inspect(rerun, hazards);
            if is_turned_off {
                whymiss_explain::causes::cache_turned_off::mark(&mut rerun, CACHE_PATH);
            }
            rerun
        }))
    }
}
