//! What the causes `load-failed` and `write-failed` share.

use whymiss_ingest::failure::Failure::{self, *};

use crate::prelude::*;

/// Each reason has a summary of its own, so findings that need different advice are never merged.
/// `known` is the reason and the advice, if this error has its own for this action.
pub fn failed(
    cause: &'static Cause,
    [action, result]: [&str; 2],
    error: &str,
    known: Option<(&str, &'static str)>,
) -> Finding {
    let with = match error.split_once(':') {
        Some((name, _)) if !name.contains(' ') => format!(" with {name}"),
        _ => String::new(),
    };
    let known = known.or_else(|| either_way(Failure::of(error)?));
    let reason = known.map_or(String::new(), |(reason, _)| format!(": {reason}"));
    let summary = format!("{action} the entry failed{with}, so {result}{reason}.");
    let advice = known.map_or(cause.fix, |(_, advice)| advice);
    cause.finding(summary).advice(advice)
}

fn either_way(failure: Failure) -> Option<(&'static str, &'static str)> {
    Some(match failure {
        LockBusy => (
            "the cache's lock was not free in time",
            "Set JAX_COMPILATION_CACHE_MAX_SIZE=-1, since only a size limit takes the lock, or share \
             the directory among fewer processes.",
        ),
        NameTooLong => (
            "its file name is too long",
            "The file is named after the jitted function. Give that a shorter __name__.",
        ),
        Unreachable => (
            "the storage did not answer",
            "Check the mount or the connection to the bucket, and run again.",
        ),
        _ => return None,
    })
}
