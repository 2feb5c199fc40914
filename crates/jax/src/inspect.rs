//! From inputs to inspected lookups. Those that differ only in what JAX recorded share the work.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use whymiss_explain::causes::{cache_turned_off, cannot_predict};
use whymiss_jax_key::entry::KeyEntry;
use whymiss_jax_key::files::record::Recorded;
use whymiss_jax_key::{flag_reasons, ingredients, what_if};
use whymiss_jax_program::PointerKind;
use whymiss_model::{Content, Diagnosis, Program};
use whymiss_report::{Control, Edit, Flag, LookupId};

use crate::causes;
use crate::causes::evidence::{edit_has_no_effect, inputs_missing};
use crate::causes::forecasts::partitioner_not_in_key;
use crate::causes::program::arguments_changed;
use crate::prelude::*;
use crate::view;

/// About what a flag takes in a report, beside its texts.
const SIZE_OF_A_FLAG: usize = 160;
/// Lookups that are alike come close together, so no more bases than this are remembered.
const MAX_BASES: usize = 256;

/// The runs of one side.
pub fn all(launches: Vec<Launch>, budget: &mut Budget, problems: &mut Vec<Problem>) -> Vec<Run> {
    let (mut bases, mut lists_flags) = (HashMap::new(), true);
    let mut inspect = |inputs: Inputs, origin: &str| {
        if bases.len() > MAX_BASES {
            bases.clear();
        }
        let basis = bases.entry(BasisKey::of(&inputs)).or_insert_with(|| {
            let parts = Parts::of(&inputs);
            problems.extend(module_fault(&inputs, &parts));
            Basis::new(parts, &inputs.record)
        });
        let mut inspected = basis.inspect(inputs);
        let size = basis.flags.iter().map(size_of_flag).sum();
        if lists_flags && size > 0 {
            inspected.lookup.flags = basis.flags.clone().into();
            if let Err(exceeded) = budget.spend(size) {
                lists_flags = false;
                let rest = "later lookups show their flags only when that entry is opened";
                let message = format!("with this, the run is {exceeded}; {rest}");
                let file = origin.to_owned();
                problems.push(Problem { file, message });
            }
        }
        inspected
    };
    let run = |launch: Launch| {
        let mut run = Run::new(&launch.origin, RunKind::Launch, Vec::new());
        (run.name, run.extent, run.compiles) = (launch.name, launch.extent, launch.compiles);
        run.lookups.reserve_exact(launch.lookups.len());
        for (inputs, id) in launch.lookups.into_iter().zip(0..) {
            if let Some(it) = &inputs.compile {
                run.compiles[it.id.0 as usize].lookups.push(LookupId(id));
            }
            run.lookups.push(inspect(inputs, &run.origin));
        }
        run
    };
    launches.into_iter().map(run).collect()
}

pub fn lookup_of(inspected: &Inspected) -> Option<&JaxLookup> {
    Some(&inspected.detail.of::<Hashed>()?.0)
}

/// Unlike an entry of a folder, or a text, it has the inputs of a key.
struct Hashed(JaxLookup);

impl Detail for Hashed {
    fn sections(&self, name: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        match later.and_then(|it| it.of::<Self>()) {
            Some(later) => view::entries::between(&self.0, &later.0, name),
            None => view::entries::of(&self.0, name),
        }
    }

    fn explain(&self, later: &dyn Detail, differing: &[String]) -> Vec<Finding> {
        let explain = |later: &Self| causes::pair::explain(&self.0, &later.0, differing);
        later.of().map(explain).unwrap_or_default()
    }

    fn diagnose(&self, later: &dyn Detail) -> Option<Diagnosis> {
        (self.0.chain.key == later.of::<Self>()?.0.chain.key)
            .then(partitioner_not_in_key::diagnosis)
    }

    fn printed_rows(&self, name: &str, range: Range<usize>) -> Option<Vec<Row>> {
        view::program::rows(Some(&self.0).filter(|_| name == entry::COMPUTATION)?, range)
    }

    fn hashed_bytes(&self, name: &str) -> Option<Rc<Vec<u8>>> {
        self.0.hashed_bytes(name)
    }

    fn controls(&self) -> Vec<Control> {
        what_if::controls(&self.0)
    }

    fn predict(&self, edits: &[Edit]) -> Option<Result<Inspected, Problem>> {
        Some(predict(&self.0, edits))
    }
}

pub fn one(inputs: Inputs) -> Inspected {
    with_parts(Parts::of(&inputs), inputs)
}

/// The lookup that a rerun with these edits would make.
fn predict(original: &JaxLookup, edits: &[Edit]) -> Result<Inspected, Problem> {
    let prediction = what_if::predict(original, edits)?;
    let mut rerun = with_parts(prediction.parts, prediction.inputs);
    let (lookup, findings) = (&mut rerun.lookup, &mut rerun.findings);
    lookup.verification = None;
    lookup.key_source = lookup.key_source.max(Source::Predicted);
    findings.retain(|it| *it.cause != inputs_missing::CAUSE);
    let (idle, release) = (prediction.idle_edits.iter(), original.parts.rules.release);
    findings.extend(idle.map(|it| edit_has_no_effect::finding(it, release)));
    findings.extend(cannot_predict::of_missing_bytes(lookup));
    if let Some(option) = prediction.turned_off_by {
        cache_turned_off::mark(&mut rerun, option);
    }
    Ok(rerun)
}

fn with_parts(parts: Parts, inputs: Inputs) -> Inspected {
    let basis = Basis::new(parts, &inputs.record);
    let mut inspected = basis.inspect(inputs);
    inspected.lookup.flags = basis.flags.into();
    inspected
}

fn size_of_flag(flag: &Flag) -> usize {
    let texts = [&flag.flag, &flag.origin, &flag.reason].into_iter();
    SIZE_OF_A_FLAG + texts.chain(&flag.warning).map(String::len).sum::<usize>()
}

/// A module that turns out to be unusable is a problem with its file, unless the fault is only that
/// the tables lack its release and JAX's own digest is used.
fn module_fault(inputs: &Inputs, parts: &Parts) -> Option<Problem> {
    if parts.is_newer_than_tables() && inputs.record.has_digests() {
        return None;
    }
    let fault = match &parts.module {
        Ok(module) => module.value.hash.as_ref().err()?,
        Err(fault) => fault,
    };
    Some(inputs.module.as_ref()?.problem(fault))
}

/// All that a [`Basis`] depends on. What is shared goes by its address, which the lookups keep in use.
#[derive(PartialEq, Eq, Hash)]
struct BasisKey {
    addresses: [Option<usize>; 6],
    /// A fault names the module's file, and options that are assumed for a module hold the rank.
    module: Option<(Rc<str>, Option<u32>)>,
    names: Vec<Rc<str>>,
    is_whole: bool,
}

impl BasisKey {
    fn of(inputs: &Inputs) -> Self {
        fn address<T>(shared: Option<&Rc<T>>) -> Option<usize> {
            shared.map(|it| Rc::as_ptr(it).addr())
        }
        let (record, module) = (&inputs.record, inputs.module.as_ref());
        Self {
            addresses: [
                address(module.map(|file| &file.artefact)),
                address(inputs.options.as_ref().map(|file| &file.artefact)),
                address(inputs.config.as_ref()),
                address(inputs.topology.as_ref()),
                address(inputs.recovered.as_ref()),
                address(inputs.logged_options.found.as_ref()),
            ],
            module: module.map(|file| (file.path.clone(), record.rank)),
            names: record.entries.iter().map(|it| it.name.clone()).collect(),
            is_whole: record.is_whole(),
        }
    }
}

/// What follows from the parts, whatever digests and ending JAX recorded.
struct Basis {
    parts: Rc<Parts>,
    ingredients: Vec<KeyEntry>,
    flags: Vec<Flag>,
    forecasts: Vec<Finding>,
}

impl Basis {
    fn new(parts: Parts, record: &Recorded) -> Self {
        Self {
            ingredients: ingredients::of(&parts, record),
            flags: flag_reasons::explain(&parts),
            forecasts: causes::forecasts::detect(&parts),
            parts: Rc::new(parts),
        }
    }

    /// Without its flags, which may be most of a lookup.
    fn inspect(&self, inputs: Inputs) -> Inspected {
        let detail = JaxLookup::new(inputs, self.parts.clone(), &self.ingredients);
        let (record, chain) = (&detail.inputs.record, &detail.chain);
        let lookup = Lookup {
            release: self.parts.version.as_ref().map(ToString::to_string),
            rank: record.rank,
            host: record.host.clone(),
            module: detail.module().map(str::to_owned),
            key: chain.key.as_deref().map(str::to_owned),
            key_source: chain.key_source,
            verification: chain.verification,
            outcome: record.ending.outcome,
            compile_seconds: record.ending.compile_seconds,
            entries: chain.entries.iter().map(KeyEntry::to_report).collect(),
            missing: detail.inputs.missing(),
            ..Lookup::default()
        };
        let mut findings = causes::endings::find(&detail);
        findings.extend(causes::evidence::detect(&detail));
        findings.extend_from_slice(&self.forecasts);
        findings.shrink_to_fit();
        causes::pair::fit_advice(&mut findings, &self.parts);
        Inspected {
            findings,
            program: program(&detail),
            ..Inspected::new(&JAX, lookup, Hashed(detail))
        }
    }
}

fn program(lookup: &JaxLookup) -> Program {
    let facts = lookup.parts.facts();
    let outline = facts.map(|it| {
        let values = it.arguments.iter().chain(&it.results);
        Program::outline_of(values.map(|it| it.value_type.as_str()))
    });
    // Nothing of a removed partitioner is left in a module but its address.
    let pointers = facts.into_iter().flat_map(|it| &it.pointers);
    let partitioners = pointers.filter(|it| it.kind == PointerKind::Partitioner);
    let addresses: Vec<_> = partitioners.map(|it| it.address).collect();
    Program {
        digest: lookup.digest(entry::COMPUTATION).map(str::to_owned),
        outline,
        signature: arguments_changed::logged(lookup)
            .map(|it| Program::outline_of(it.arrays().map(|it| (&it.dtype, &it.shape)))),
        content: (!addresses.is_empty()).then(|| Content {
            notation: "partitioner addresses",
            digest: format!("{addresses:?}"),
            entry: entry::COMPUTATION,
            is_conclusive: false,
        }),
        ..Program::default()
    }
}
