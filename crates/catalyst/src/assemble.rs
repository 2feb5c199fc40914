//! From recordings to runs.

use std::collections::BTreeMap;
use std::rc::Rc;

use whymiss_ingest::manifest::Captures;
use whymiss_model::{Artefacts, Assembly, Budget, LOOKUP_SIZE, Run, RunKind};

use crate::key::Lowering;
use crate::read::events::Recording;
use crate::view::replay;
use crate::{causes, inspect};

/// The recordings of one launch's captures, or else of one folder, are one run.
pub fn assemble(artefacts: &Artefacts, budget: &mut Budget) -> Assembly {
    let captures = Captures::among(artefacts);
    let mut assembly = Assembly::default();
    let mut runs: BTreeMap<String, Vec<_>> = BTreeMap::new();
    let mut origins = BTreeMap::new();
    let mut lowerings = Vec::new();

    for (number, file) in artefacts.of::<Recording>().enumerate() {
        let fits = |_: &_| budget.admits(LOOKUP_SIZE, &file.path);
        let kept = file.events.iter().take_while(fits).count();
        if kept == 0 {
            break;
        }
        let origin: &str = match captures.around(file.folder()) {
            Some((root, manifest)) => origins.entry(&manifest.run).or_insert(root),
            None => file.folder(),
        };
        let lowering = Rc::new(Lowering::new(number, file.clone(), kept));
        let lookups = runs.entry(origin.to_owned()).or_default();
        lookups.extend((0..kept).map(|place| inspect::lookup(&lowering, place)));
        assembly.findings.extend(causes::detect(&file));
        lowerings.push(lowering);
    }
    for (origin, lookups) in runs {
        let mut run = Run::new(&origin, RunKind::Launch, lookups);
        if origin.is_empty() {
            run.name = "Catalyst".into();
        }
        assembly.runs.push(run);
    }
    if !lowerings.is_empty() {
        let sections = move || replay::sections(&lowerings);
        assembly.exhibit("Three designs of Catalyst's key", sections);
    }
    assembly
}
