//! Adds text IR to an assembly whose launches are complete. Text never gives a key.

use std::collections::HashSet;
use std::rc::Rc;

use whymiss_jax_read::text_ir::TextIr;
use whymiss_model::LOOKUP_SIZE;

use crate::causes::evidence::text_gives_no_key;
use crate::causes::program;
use crate::prelude::*;
use crate::view;

/// Text beside a lookup's own bytecode adds nothing. Beside other lookups it is only shown.
pub fn add(artefacts: &Artefacts, budget: &mut Budget, assembly: &mut Assembly) {
    let mut files: Vec<_> = artefacts.of::<TextIr>().collect();
    let lookups = assembly.lookups().filter_map(crate::inspect::lookup_of);
    let with_bytecode = lookups.filter(|it| it.inputs.module.is_some());
    let compiled: HashSet<&str> = with_bytecode.filter_map(|it| it.module()).collect();
    files.retain(|file| file.0.name().is_none_or(|name| !compiled.contains(&*name)));
    if !files.is_empty() && super::has_launch(assembly) {
        assembly.findings.push(text_gives_no_key::finding());
        let sections = |file: &Located<TextIr>| {
            let title = |it: &str| format!("{}: {it}", file.file_name());
            view::program::retitled(view::program::of_text(&file.0), title)
        };
        return assembly.exhibit("Text IR", move || files.iter().flat_map(sections).collect());
    }
    files.retain(|file| budget.admits(LOOKUP_SIZE, &file.path));
    for alike in files.chunk_by(|a, b| a.folder() == b.folder()) {
        // Two modules of one name in one paste are there to be compared.
        let are_two_runs = matches!(alike, [a, b] if a.path == b.path && a.0.name() == b.0.name());
        for files in alike.chunks(if are_two_runs { 1 } else { alike.len() }) {
            let origin = match files {
                [only] => &only.path,
                _ => files[0].folder(),
            };
            let run = Run::new(origin, RunKind::Launch, files.iter().map(inspect).collect());
            assembly.runs.push(run);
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
        let later = later.of::<Self>();
        later.map_or_else(Vec::new, |it| program::of_texts(&self.0.0, &it.0.0))
    }
}

fn inspect(text: &Located<TextIr>) -> Inspected {
    let functions = text.0.functions();
    let operations = functions.iter().map(|it| it.operations).sum();
    let summary = words::count(operations, "operation") + ", as text";
    let computation = super::without_digest(entry::COMPUTATION, summary, text_gives_no_key::WHY);
    let lookup = Lookup {
        module: text.0.name(),
        entries: vec![computation],
        ..Lookup::default()
    };
    let mut inspected = Inspected::new(&JAX, lookup, Printed(text.artefact.clone()));
    inspected.program.digest = Some(functions.into_iter().map(|it| it.digest).collect());
    inspected.findings.push(text_gives_no_key::finding());
    inspected
}
