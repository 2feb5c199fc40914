use whymiss_ingest::failure::Failure::{self, *};

use super::errors::failed;
use crate::prelude::*;

cause! {
    id: "write-failed",
    severity: Cause,
    title: "The entry could not be written",
    explanation: "JAX logs \"Writing\" before it tries, and turns the error into a warning. A full \
        disk, a lack of rights, an executable over 2 GiB and other known errors each get advice of \
        their own.",
    fix: "If the error does not say what to fix, run again with \
        JAX_RAISE_PERSISTENT_CACHE_ERRORS=1 to see the traceback.",
    helps_next_launch: true,
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let error = lookup.ended_by(Why::WriteFailed)?;
    let known = Failure::of(error).and_then(|failure| match failure {
        OverTwoGib => Some((
            "the executable is over 2 GiB, the most that a proto can hold",
            "Large constants are baked into the program: arrays that the jitted function closes \
             over, such as weights or data. Pass them as arguments instead.",
        )),
        Unserialized => Some((
            "the back end could not serialize the executable",
            "The error does not say why. If the log also has \"exceeded maximum protobuf size\", pass \
             the large arrays that the jitted function closes over as arguments instead.",
        )),
        Unimplemented => Some((
            "this back end cannot serialize the executable",
            "No setting changes that. Try a newer jaxlib or plugin.",
        )),
        OutOfMemory => Some((
            "there was too little memory",
            "JAX holds several copies of the executable while it writes. Give the job more host \
             memory, or pass large arrays that the jitted function closes over as arguments.",
        )),
        NoSpace => Some((
            "there is no room for it",
            "Make room on the cache directory's disk, or raise the quota or the limit on a file's \
             size.",
        )),
        NoPermission => Some((
            "access was denied",
            "Give this process the right to write in the cache directory, or choose another.",
        )),
        NoAccessTime => Some((
            "another entry has no -atime file, which eviction needs",
            "Delete the entries that have none, or unset jax_compilation_cache_max_size.",
        )),
        _ => None,
    });
    let outcome = ["Writing", "the next run will compile again"];
    let mut finding = failed(&CAUSE, outcome, error, known);
    finding.remedy.steps = match Failure::of(error) {
        Some(NoSpace) => vec![Step::Within(
            since(0, 4, 30),
            "also delete the partly written entry, which JAX never replaces.",
        )],
        Some(NoAccessTime) => vec![Step::Upgrade(since(0, 11, 2), "which evicts them first.")],
        _ => Vec::new(),
    };
    Some(finding)
}
