//! Completes the compiles of each launch from its lookups and its log.

mod forms;
mod misses;

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::lookup::JaxLookup;
use whymiss_jax_key::settings;
use whymiss_jax_read::dumps::placement::Dumps;
use whymiss_model::{
    Array, Artefacts, Assembly, Compile, Leaf, Manner, Signature, Value, of_slowest_rank,
};
use whymiss_report::ChangeKind;

use crate::causes::slow;
use crate::inspect::lookup_of;

/// Below what the capture script saw of the call, and what jit did.
const TIER_OF_MODULE: u8 = 2;

/// `have_forms` says of each run whether its evidence gives the forms of its functions.
pub fn complete(
    artefacts: &Artefacts,
    dumps: &Dumps,
    have_forms: &[bool],
    assembly: &mut Assembly,
) {
    misses::add(artefacts, dumps, assembly);
    for (run, has_forms) in assembly.runs.iter_mut().zip(have_forms) {
        let first_lookup = |it: &Compile| lookup_of(&run.lookups[it.lookups.first()?.0 as usize]);
        let contexts = contexts(run.lookups.iter().filter_map(lookup_of));
        for compile in &mut run.compiles {
            compile.operations =
                first_lookup(compile).and_then(|it| Some(it.parts.facts()?.operations as u32));
            first_lookup(compile)
                .into_iter()
                .for_each(|it| add_module(compile, it, &contexts[&Rc::as_ptr(&it.parts.config)]));
        }
        if !has_forms {
            forms::guess(&mut run.compiles);
        }
        run.findings
            .extend(slow::find(&of_slowest_rank(&run.compiles), first_lookup));
    }
    slow::add_alarms(artefacts, assembly);
}

/// For each config, the options that bear on a program and are not the same in all.
fn contexts<'a>(
    lookups: impl Iterator<Item = &'a JaxLookup>,
) -> HashMap<*const Config, Vec<Rc<Leaf>>> {
    let parts: HashMap<_, _> = lookups
        .map(|it| (Rc::as_ptr(&it.parts.config), &it.parts))
        .collect();
    let mut contexts: HashMap<_, _> = parts.keys().map(|&it| (it, Vec::new())).collect();
    let Some(release) = parts
        .values()
        .map(|it| it.rules.release)
        .max()
        .filter(|_| parts.len() > 1)
    else {
        return contexts;
    };
    let traced = settings::trace_context(release);
    for option in
        settings::all(release).filter(|it| it.effect().key.is_some() || traced.contains(&it.name))
    {
        let values = Vec::from_iter(
            parts
                .iter()
                .map(|(&at, it)| (at, it.config.value_of(&option).unwrap_or("None".into()))),
        );
        if values.iter().all(|it| it.1 == values[0].1) {
            continue;
        }
        for (at, value) in &values {
            contexts.entry(*at).or_default().push(Rc::new(Leaf::new(
                option.name,
                Value::plain(ChangeKind::Context, &**value),
            )));
        }
    }
    contexts
}

/// The module has the true type of each array that the program uses, however it was called.
fn add_module(compile: &mut Compile, lookup: &JaxLookup, context: &[Rc<Leaf>]) {
    let parts = &lookup.parts;
    // PGLE compiles each function again once it has a profile.
    if parts.config.is_on("jax_enable_pgle", parts.rules.release)
        && compile.manner == Manner::Called
    {
        compile.manner = Manner::ByDesign;
    }
    let Some(facts) = parts.facts() else { return };
    let (known, is_partial) = compile
        .signature
        .as_ref()
        .map_or((&[][..], true), |it| (&it.leaves, it.is_partial));
    let tier = if compile.signature.is_some() {
        TIER_OF_MODULE
    } else {
        0
    };
    let own = facts
        .arguments
        .iter()
        .filter(|it| !it.is_token)
        .enumerate()
        .map(|(index, it)| {
            let text = it
                .value_type
                .trim_start_matches("tensor<")
                .trim_end_matches('>');
            let (shape, dtype) = text.split_at(
                text.find(|c: char| !c.is_ascii_digit() && c != 'x')
                    .unwrap_or(0),
            );
            let array = Array {
                dtype: dtype.into(),
                shape: shape.trim_end_matches('x').replace('x', ",").into(),
                is_weak: false,
                placement: it.sharding.as_ref().map(|it| it.text.as_str().into()),
            };
            Rc::new(Leaf {
                tier,
                ..Leaf::at_position(index, array)
            })
        });
    compile.signature = Some(Rc::new(Signature {
        leaves: known.iter().chain(context).cloned().chain(own).collect(),
        is_partial,
        is_open: false,
    }));
}
