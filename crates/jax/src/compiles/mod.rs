//! Completes the compiles of each launch from its lookups and its log.

mod forms;
mod misses;

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_jax_key::files::config::Config;
use whymiss_jax_key::settings;
use whymiss_jax_program::Parameter;
use whymiss_model::{Leaf, Manner, Value, of_slowest_rank};

use crate::causes::slow;
use crate::inspect::lookup_of;
use crate::prelude::*;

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
        let contexts = contexts(&run.lookups);
        for compile in &mut run.compiles {
            if let Some(JaxLookup { parts, .. }) = first_lookup(compile) {
                add_module(compile, parts, &contexts[&Rc::as_ptr(&parts.config)]);
            }
        }
        if !has_forms {
            forms::guess(&mut run.compiles);
        }
        let slow = slow::find(&of_slowest_rank(&run.compiles), first_lookup);
        run.findings.extend(slow);
    }
    slow::add_alarms(artefacts, assembly);
}

/// For each config, the options that bear on a program and are not the same in all.
fn contexts(lookups: &[Inspected]) -> HashMap<*const Config, Vec<Rc<Leaf>>> {
    let parts = lookups.iter().filter_map(lookup_of).map(|it| &it.parts);
    let parts: HashMap<_, _> = parts.map(|it| (Rc::as_ptr(&it.config), it)).collect();
    let mut contexts: HashMap<_, _> = parts.keys().map(|&it| (it, Vec::new())).collect();
    let newest = parts.values().map(|it| it.rules.release).max();
    let Some(release) = newest.filter(|_| parts.len() > 1) else {
        return contexts;
    };
    let traced = settings::trace_context(release);
    for option in settings::all(release) {
        let value = |it: &Rc<Parts>| it.config.value_of(&option).unwrap_or("None".into());
        let bears = option.effect().key.is_some() || traced.contains(&option.name);
        if bears && !parts.values().copied().map(value).all_equal() {
            for (at, context) in &mut contexts {
                let value = Value::plain(ChangeKind::Context, value(parts[at]));
                context.push(Rc::new(Leaf::new(option.name, value)));
            }
        }
    }
    contexts
}

/// The module has the true type of each array that the program uses, however it was called.
fn add_module(compile: &mut Compile, parts: &Parts, context: &[Rc<Leaf>]) {
    // PGLE compiles each function again once it has a profile.
    let has_pgle = parts.config.is_on("jax_enable_pgle", parts.rules.release);
    if has_pgle && compile.manner == Manner::Called {
        compile.manner = Manner::ByDesign;
    }
    let Some(facts) = parts.facts() else { return };
    let (known, is_partial, tier) = match &compile.signature {
        Some(it) => (&*it.leaves, it.is_partial, TIER_OF_MODULE),
        None => (&[][..], true, 0),
    };
    let arguments = facts.arguments.iter().filter(|it| !it.is_token);
    let own = arguments.enumerate().map(|(index, it)| {
        let leaf = Leaf::at_position(index, array(it));
        Rc::new(Leaf { tier, ..leaf })
    });
    compile.operations = Some(facts.operations as u32);
    compile.signature = Some(Rc::new(Signature {
        leaves: known.iter().chain(context).cloned().chain(own).collect(),
        is_partial,
        is_open: false,
    }));
}

fn array(argument: &Parameter) -> Array {
    let text = argument.value_type.trim_start_matches("tensor<");
    let end_of_shape = text.find(|c: char| !c.is_ascii_digit() && c != 'x');
    let (shape, dtype) = text.split_at(end_of_shape.unwrap_or(0));
    Array {
        dtype: dtype.trim_end_matches('>').into(),
        shape: shape.trim_end_matches('x').replace('x', ",").into(),
        is_weak: false,
        placement: argument.sharding.as_ref().map(|it| it.text.as_str().into()),
    }
}
