//! What in a program makes it slow to trace and to compile.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use whymiss_mlir_bytecode::{Dataflow, Module, Operation};

use crate::program::Program;
use crate::source::Sources;

/// Only so many of the busiest lines, and of the operations on each, are followed.
const MAX_LINES: usize = 8;
const MAX_NAMES: usize = 6;
const MIN_ROUNDS: usize = 8;

pub struct Profile {
    pub operations: usize,
    /// The lines of unrolled loops, the one with most operations first.
    pub loops: Vec<UnrolledLine>,
    pub largest_constant: Option<Constant>,
}

pub struct UnrolledLine {
    pub at: String,
    pub operations: usize,
    /// How often its rarest operation comes, each time depending on an earlier one.
    pub rounds: usize,
}

#[derive(Clone)]
pub struct Constant {
    /// Such as `tensor<200x3xf32>`.
    pub value_type: String,
    pub bytes: u64,
    pub at: Option<String>,
}

impl Program<'_> {
    /// The files of installed packages in which the operations of this line were made.
    pub fn libraries_at(&self, line: &str) -> BTreeSet<&str> {
        let mut sources = Sources::default();
        let locations = self.module.operations().map(Operation::location);
        let here = locations.filter(|&it| sources.at(it).as_deref() == Some(line));
        here.filter_map(crate::source::innermost_library).collect()
    }

    pub fn profile(&self) -> Profile {
        let (module, mut sources) = (&self.module, Sources::default());
        let dataflow = Dataflow::of(module);
        let mut lines: FxHashMap<String, FxHashMap<&str, Vec<usize>>> = FxHashMap::default();
        for (index, operation) in module.operations().enumerate() {
            if let Some(at) = sources.at(operation.location()) {
                lines
                    .entry(at)
                    .or_default()
                    .entry(operation.name())
                    .or_default()
                    .push(index);
            }
        }
        let mut lines: Vec<_> = lines
            .into_iter()
            .map(|(at, names)| (names.values().map(Vec::len).sum::<usize>(), at, names))
            .collect();
        lines.sort_by(|a, b| (b.0, &a.1).cmp(&(a.0, &b.1)));
        let loops = lines
            .into_iter()
            .take(MAX_LINES)
            .filter_map(|(operations, at, names)| {
                let mut alike: Vec<_> = names
                    .into_values()
                    .filter(|it| it.len() >= MIN_ROUNDS)
                    .collect();
                alike.sort_by_key(|it| (it.len(), it[0]));
                // A line that is applied to each leaf of a tree repeats too, but side by side.
                let chains = alike
                    .iter()
                    .take(MAX_NAMES)
                    .map(|it| (it.len(), longest_chain(module, &dataflow, it)));
                let (count, chain) = chains.into_iter().find(|&(_, chain)| chain >= MIN_ROUNDS)?;
                // Of two coupled values, each may reach an operation only in every other round.
                let rounds = if 2 * chain + 2 >= count { count } else { chain };
                Some(UnrolledLine {
                    at,
                    operations,
                    rounds,
                })
            });
        let constants = module
            .operations_named("stablehlo.constant")
            .filter_map(|it| Some((size(module, it)?, it)));
        let largest = constants.max_by_key(|((bytes, _), _)| *bytes);
        Profile {
            operations: module.operations().len(),
            loops: loops.collect(),
            largest_constant: largest.map(|((bytes, value_type), constant)| {
                let result = constant.results().next();
                let user = module
                    .operations()
                    .find(|it| dataflow.operands(it.id()).contains(&result));
                Constant {
                    value_type,
                    bytes,
                    at: user.and_then(|it| sources.at(it.location())),
                }
            }),
        }
    }
}

/// The most of these operations, given by their sorted places, that depend on one another.
fn longest_chain(module: &Module<'_>, dataflow: &Dataflow, places: &[usize]) -> usize {
    let mut depths = FxHashMap::default();
    let between = module
        .operations()
        .enumerate()
        .take(places[places.len() - 1] + 1)
        .skip(places[0]);
    for (index, operation) in between {
        let before = dataflow
            .operands(operation.id())
            .iter()
            .flatten()
            .filter_map(|it| depths.get(it).copied())
            .max();
        let depth = before.unwrap_or(0) + usize::from(places.binary_search(&index).is_ok());
        depths.extend(
            operation
                .results()
                .filter(|_| depth > 0)
                .map(|it| (it, depth)),
        );
    }
    depths.into_values().max().unwrap_or(0)
}

/// In bytes, with the type. A constant whose elements are all the same takes no room.
fn size<'m>(module: &'m Module<'m>, constant: Operation<'m>) -> Option<(u64, String)> {
    constant
        .attribute("value")?
        .as_elements()
        .filter(|it| !it.is_splat())?;
    let text = module.type_of(constant.results().next()?).print(200).text;
    Some((tensor_bytes(&text)?, text))
}

/// Of a type such as `tensor<200x3xf32>`.
pub(crate) fn tensor_bytes(text: &str) -> Option<u64> {
    let parts: Vec<&str> = text
        .strip_prefix("tensor<")?
        .trim_end_matches('>')
        .split('x')
        .collect();
    let (element, shape) = parts.split_last()?;
    let bits: u64 = element
        .split(|c: char| !c.is_ascii_digit())
        .find_map(|it| it.parse().ok())?;
    let count = shape
        .iter()
        .filter_map(|it| it.parse().ok())
        .fold(1, u64::saturating_mul);
    Some(count.saturating_mul(bits.div_ceil(8)))
}
