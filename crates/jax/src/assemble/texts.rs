//! Adds text IR to an assembly whose launches are complete. Text never gives a key.

use std::collections::HashSet;
use std::rc::Rc;

use whymiss_jax_key::entry;
use whymiss_jax_read::text_ir::TextIr;
use whymiss_model::{
    Artefacts, Assembly, Budget, Detail, Finding, Inspected, LOOKUP_SIZE, Run, RunKind, words,
};
use whymiss_report::{Entry, Lookup, Section};

use crate::about::JAX;
use crate::causes::evidence::text_gives_no_key;
use crate::causes::program;
use crate::view;

/// Text beside a lookup's own bytecode adds nothing. Beside other lookups it is only shown.
pub fn add(artefacts: &Artefacts, budget: &mut Budget, assembly: &mut Assembly) {
    let mut files: Vec<_> = artefacts.of::<TextIr>().collect();
    let lookups = assembly.lookups().filter_map(crate::inspect::lookup_of);
    let with_bytecode = lookups.filter(|it| it.inputs.module.is_some());
    let compiled: HashSet<&str> = with_bytecode.filter_map(|it| it.module()).collect();
    files.retain(|file| {
        !file
            .0
            .name()
            .is_some_and(|name| compiled.contains(name.as_str()))
    });
    if files.is_empty() {
        return;
    }
    if assembly.lookups().any(|it| it.lookup.module.is_some())
        || assembly.runs.iter().any(|it| !it.compiles.is_empty())
    {
        assembly.findings.push(text_gives_no_key::finding());
        assembly.exhibit("Text IR", move || {
            let sections = files.iter().flat_map(|file| {
                let named = |it: Section| Section {
                    title: format!("{}: {}", file.file_name(), it.title),
                    ..it
                };
                view::program::of_text(&file.0).into_iter().map(named)
            });
            sections.collect()
        });
        return;
    }
    files.retain(|file| budget.admits(LOOKUP_SIZE, &file.path));
    for alike in files.chunk_by(|a, b| a.folder() == b.folder()) {
        // Two modules of one name in one paste are there to be compared.
        let are_two_runs = matches!(alike, [a, b] if a.path == b.path && a.0.name() == b.0.name());
        for run in alike.chunks(if are_two_runs { 1 } else { alike.len() }) {
            let origin = if let [only] = run {
                &only.path
            } else {
                run[0].folder()
            };
            let lookups = run.iter().map(|it| inspect(it.artefact.clone())).collect();
            assembly
                .runs
                .push(Run::new(origin, RunKind::Launch, lookups));
        }
    }
}

struct Printed(Rc<TextIr>);

impl Detail for Printed {
    fn sections(&self, _: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        match later.and_then(|it| it.of::<Self>()) {
            Some(later) => view::program::between_texts(&self.0.0, &later.0.0),
            None => view::program::of_text(&self.0.0),
        }
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        later
            .of::<Self>()
            .map(|it| program::of_texts(&self.0.0, &it.0.0))
            .unwrap_or_default()
    }
}

fn inspect(text: Rc<TextIr>) -> Inspected {
    let functions = text.0.functions();
    let operations = functions.iter().map(|it| it.operations).sum();
    let computation = Entry {
        name: entry::COMPUTATION.into(),
        summary: Some(format!(
            "{}, as text",
            words::count(operations, "operation")
        )),
        note: Some(text_gives_no_key::WHY.into()),
        ..Entry::default()
    };
    let lookup = Lookup {
        module: text.0.name(),
        entries: vec![computation],
        ..Lookup::default()
    };
    let mut inspected = Inspected::new(&JAX, lookup, Printed(text));
    inspected.program.digest = Some(functions.into_iter().map(|it| it.digest).collect());
    inspected.findings.push(text_gives_no_key::finding());
    inspected
}
