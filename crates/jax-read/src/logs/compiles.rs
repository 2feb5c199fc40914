//! The compiles of a log. A long one has few functions and signatures, which its compiles share.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use whymiss_jax_key::ending::Ending;
use whymiss_model::{CacheUse, Compile, Function, Leaf, Manner, Signature, interned};
use whymiss_report::{CompileResult, Outcome};

use super::blanks::{is_open, items};
use super::lookup::LoggedLookup;
use super::message::{Kind, Message};
use crate::functions::{self, plain_name};
use crate::tracing::printed;

/// JAX's default for the quickest compile that it stores, in seconds.
const DEFAULT_THRESHOLD: f64 = 1.0;

/// The notes of a compile from a log.
pub struct Logged {
    pub path: Rc<str>,
    pub line: u64,
}

#[derive(Default)]
pub struct Compiles {
    signatures: HashMap<*const Message, Option<Rc<Signature>>>,
    leaves: HashSet<Rc<Leaf>>,
    functions: HashSet<Rc<Function>>,
}

impl Compiles {
    /// `None` if no line names the function, or shows that it was compiled.
    pub fn of(&mut self, lookup: &LoggedLookup, ending: &Ending) -> Option<Compile> {
        let has_run = ending.outcome != Outcome::Unknown
            || lookup.says(Kind::Compiling)
            || lookup.seconds != [None; 3];
        let names = [Kind::Finished, Kind::Lowered, Kind::Compiling];
        let [finished, lowered, begun] = names.map(|kind| lookup.subject(kind).map(plain_name));
        let module = || lookup.module().map(functions::function_of);
        let name = finished.or(lowered).or(begun).or_else(module);
        let name = name.filter(|_| has_run && !lookup.is_passed_over)?;
        // Another function may have been lowered since this one was.
        let is_own = |other: Option<&str>| other.is_some_and(|it| name.ends_with(it));
        let [trace, lowering, last] = lookup.seconds;
        let trace = trace.filter(|_| is_own(begun));
        let last = last.or(ending.compile_seconds);
        let seconds = [trace, lowering.filter(|_| is_own(lowered)), last];
        let mut compile = functions::compile(name, None, seconds, ending.outcome);
        compile.function = interned(&mut self.functions, compile.function);
        compile.start = lookup.times.map(|(start, _)| start - trace.unwrap_or(0.0));
        if lookup.stage() == Kind::Lowered {
            compile.result = CompileResult::Unfinished;
        }
        if last.is_some_and(|it| it < DEFAULT_THRESHOLD) {
            compile.cache = CacheUse::MaybeDeclined;
        }
        // PGLE compiles each function again once it has a profile.
        if lookup.name_hint.is_some() {
            compile.manner = Manner::ByDesign;
        }
        if let Some(compiling) = lookup.message(Kind::Compiling).filter(|_| is_own(begun)) {
            let known = self.signatures.entry(compiling);
            let known = known.or_insert_with(|| signature(compiling, &mut self.leaves));
            compile.signature = known.clone();
        }
        Some(compile)
    }
}

/// From `ShapedArray(float32[8,8], weak_type=True)`, or `float32[8,8]` alone.
fn signature(compiling: &Message, known: &mut HashSet<Rc<Leaf>>) -> Option<Rc<Signature>> {
    let mut shardings = items(compiling.value.as_deref().unwrap_or_default());
    let leaf = |(index, text): (usize, &str)| {
        let mut array = printed::array(text.trim_start_matches("ShapedArray("));
        let sharding = shardings.next().filter(|it| !is_open(it));
        array.placement = sharding.map(functions::placement).or(array.placement);
        interned(known, Rc::new(Leaf::at_position(index, array)))
    };
    let types = compiling.types.as_deref()?;
    types.ends_with(['.', ']', ')']).then(|| {
        Rc::new(Signature {
            leaves: items(types).enumerate().map(leaf).collect(),
            is_partial: true,
            is_open: false,
        })
    })
}

/// Deals out the compiles of processes that share a log with no prefix: each makes every program once.
/// `spans` has the places of each compile's lines.
pub fn deal_out(compiles: &mut [Compile], spans: &[&Range<usize>]) {
    let program = |it: &Compile| (it.rank, it.function.clone(), it.signature.clone());
    let alike = compiles.iter().map(program).zip(0..).into_group_map();
    let overlap = |all: &[usize]| all.partition_point(|&it| spans[it].start < spans[all[0]].end);
    let at_once = |all: &Vec<usize>| (0..all.len()).map(|from| overlap(&all[from..])).max();
    let Some(at_once @ 2..) = alike.values().filter_map(at_once).max() else {
        return;
    };
    let fewest = alike.values().map(Vec::len).min();
    let processes = at_once.max(fewest.filter(|_| alike.len() > 1).unwrap_or(0));
    for (turn, &at) in alike.values().flat_map(|all| all.iter().enumerate()) {
        compiles[at].process = (turn % processes) as u32;
    }
}
