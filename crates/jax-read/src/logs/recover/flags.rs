//! How often each logged flag was really given.
//!
//! JAX logs the whole list twice, a second handler doubles each line, and unlabelled ranks add
//! theirs; but a flag that was given twice is hashed twice. Only the digest can tell.

use std::rc::Rc;

use itertools::Itertools;
use whymiss_jax_key::flags::to_bytes;

use super::target::Target;
use crate::logs::message::{Kind, Message};

const MAX_HANDLERS: usize = 4;

/// Its text, and whether it is hashed.
type Flag<'a> = (&'a str, bool);

pub fn settle(logged: &[Rc<Message>], target: Target) -> Option<Vec<String>> {
    let logged = logged.iter();
    let logged =
        logged.filter_map(|it| Some((it.value.as_deref()?, it.kind == Kind::IncludedFlag)));
    let logged = logged.collect_vec();
    let handlers = (1..=MAX_HANDLERS).rev();
    let undoubled = handlers.filter_map(|copies| without_copies(&logged, copies));
    let passes = undoubled.flat_map(|list| [first_half(&list), Some(list)]);
    let distinct = logged.iter().copied().unique().collect_vec();
    let sorted = distinct.iter().copied().sorted_by_key(|it| it.0).collect();
    let settled = passes.flatten().chain([distinct, sorted]).find(|list| {
        let hashed = list.iter().filter(|it| it.1).map(|it| it.0).collect_vec();
        let fits = |marks_repeats| target.is_digest_of(to_bytes(&hashed, marks_repeats));
        fits(false) || fits(true)
    })?;
    Some(settled.into_iter().map(|(text, _)| text.into()).collect())
}

fn without_copies<'a>(list: &[Flag<'a>], copies: usize) -> Option<Vec<Flag<'a>>> {
    let one = |run: &[Flag<'a>]| (run.len() == copies && run.iter().all_equal()).then(|| run[0]);
    list.chunks(copies).map(one).collect()
}

fn first_half<'a>(list: &[Flag<'a>]) -> Option<Vec<Flag<'a>>> {
    let (first, second) = list.split_at(list.len() / 2);
    (first == second).then(|| first.to_vec())
}
