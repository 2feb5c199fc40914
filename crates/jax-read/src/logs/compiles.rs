//! The compiles of a log. A long one has few functions and signatures, which its compiles share.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use whymiss_model::{Array, CacheUse, Compile, Function, Leaf, Manner, Signature, interned};
use whymiss_report::{CompileResult, Phases};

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
    /// `None` if no line names the function. `compile_seconds` are those that a line about the cache gave.
    pub fn of(
        &mut self,
        lookup: &LoggedLookup,
        is_hit: bool,
        compile_seconds: Option<f64>,
    ) -> Option<Compile> {
        let name = |kind| Some(plain_name(lookup.message(kind)?.subject.as_deref()?));
        let function = name(Kind::Finished)
            .or(name(Kind::Lowered))
            .or(name(Kind::Compiling));
        // Another function may have been lowered since this one was.
        let is_own = |kind| {
            name(kind)
                .zip(function)
                .is_some_and(|(a, b)| b.ends_with(a))
        };
        let compiling = lookup
            .message(Kind::Compiling)
            .filter(|_| is_own(Kind::Compiling));
        let [trace, lowering, last] = lookup.seconds;
        let (trace_seconds, seconds) = (
            trace.filter(|_| compiling.is_some()),
            last.or(compile_seconds),
        );
        let leaves = &mut self.leaves;
        let mut compile = Compile {
            start: lookup
                .times
                .map(|(start, _)| start - trace_seconds.unwrap_or(0.0)),
            phases: Phases {
                trace_seconds,
                lower_seconds: lowering.filter(|_| is_own(Kind::Lowered)),
                compile_seconds: seconds.filter(|_| !is_hit),
                read_seconds: seconds.filter(|_| is_hit),
            },
            result: if lookup.stage() == Kind::Lowered {
                CompileResult::Unfinished
            } else {
                CompileResult::Compiled
            },
            cache: if seconds.is_some_and(|it| it < DEFAULT_THRESHOLD) {
                CacheUse::MaybeDeclined
            } else {
                CacheUse::Unknown
            },
            // PGLE compiles each function again once it has a profile.
            manner: if lookup.name_hint.is_some() {
                Manner::ByDesign
            } else {
                Manner::Called
            },
            signature: compiling.and_then(|it| {
                self.signatures
                    .entry(it)
                    .or_insert_with(|| signature(it, leaves))
                    .clone()
            }),
            ..Compile::default()
        };
        functions::name(
            &mut compile,
            function.or(lookup.module().map(functions::function_of))?,
            None,
        );
        compile.function = interned(&mut self.functions, compile.function);
        Some(compile)
    }
}

/// From `ShapedArray(float32[8,8], weak_type=True)`, or `float32[8,8]` alone.
fn signature(compiling: &Message, known: &mut HashSet<Rc<Leaf>>) -> Option<Rc<Signature>> {
    let mut shardings = items(compiling.shardings.as_deref().unwrap_or_default());
    let leaf = |(index, text): (usize, &str)| {
        let array = printed::array(text.trim_start_matches("ShapedArray("));
        let placement = shardings
            .next()
            .filter(|it| !is_open(it))
            .map(functions::placement)
            .or(array.placement.clone());
        interned(
            known,
            Rc::new(Leaf::at_position(index, Array { placement, ..array })),
        )
    };
    let types = compiling
        .types
        .as_deref()
        .filter(|it| it.ends_with(['.', ']', ')']))?;
    Some(Rc::new(Signature {
        leaves: items(types).enumerate().map(leaf).collect(),
        is_partial: true,
        is_open: false,
    }))
}

/// Deals out the compiles of processes that share a log with no prefix: each makes every program once.
/// `spans` has the places of each compile's lines.
pub fn deal_out(compiles: &mut [Compile], spans: &[&std::ops::Range<usize>]) {
    let mut alike: HashMap<_, Vec<usize>> = HashMap::new();
    for (at, it) in compiles.iter().enumerate() {
        alike
            .entry((it.rank, it.function.clone(), it.signature.clone()))
            .or_default()
            .push(at);
    }
    let at_once = |all: &Vec<usize>| {
        (0..all.len())
            .map(|from| all[from..].partition_point(|&it| spans[it].start < spans[all[from]].end))
            .max()
    };
    let Some(at_once @ 2..) = alike.values().filter_map(at_once).max() else {
        return;
    };
    let fewest = alike
        .values()
        .map(Vec::len)
        .min()
        .filter(|_| alike.len() > 1);
    let processes = at_once.max(fewest.unwrap_or(0));
    for (turn, &at) in alike.values().flat_map(|all| all.iter().enumerate()) {
        compiles[at].process = (turn % processes) as u32;
    }
}
