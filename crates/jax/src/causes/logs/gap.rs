//! What the logs cannot tell, and the command that would log it.

use whymiss_explain::causes::cannot_tell;
use whymiss_jax_key::files::record::Recorded;

use crate::prelude::*;

/// On every release this logs each lookup with the hashes of its entries.
const LOGGING_COMMAND: &str = "JAX_DEBUG_LOG_MODULES=jax python train.py ARGS 2> run.log";

/// `others` are the launches of the files beside the logs. A capture among them lacks nothing.
pub fn detect(logged: &[Launch], others: &[Launch]) -> Option<Finding> {
    if records(others).any(Recorded::has_digests) {
        return None;
    }
    // With JAX_LOG_COMPILES a hit is logged too, so a compile with no word of the cache was no hit.
    let is_timed = |it: &Compile| it.signature.is_some() || it.seconds() > 0.0;
    let is_unexplained = |it: &Inputs| {
        it.record.ending.outcome == Outcome::Unknown
            && it.record.ending.reason.is_none()
            && !it.compile.as_deref().is_some_and(is_timed)
    };
    let has_compiled = |it: &Recorded| match it.ending.outcome {
        Outcome::Miss => true,
        outcome => outcome != Outcome::Hit && it.key.is_some(),
    };
    let summary = if logged.iter().all(Launch::is_empty) {
        "Cannot tell: the log is JAX's, but holds no lookup in the persistent cache."
    } else if logged.iter().flat_map(|it| &it.lookups).any(is_unexplained) {
        "Cannot tell whether the persistent cache served every compile: the log does not say."
    } else if records(logged).any(|it| it.entries.is_empty() && has_compiled(it)) {
        "Cannot tell what is in the keys: the log has no hashes of their entries."
    } else {
        return None;
    };
    let advice = "Run the program twice with this command, and load both logs. The list of \
                  modules in JAX's documentation leaves out the hashes, and prints nothing from 0.9.1.";
    let finding = cannot_tell::CAUSE.finding(summary).advice(advice);
    Some(finding.command(LOGGING_COMMAND))
}

fn records(launches: &[Launch]) -> impl Iterator<Item = &Recorded> {
    let lookups = launches.iter().flat_map(|launch| &launch.lookups);
    lookups.map(|inputs| &inputs.record)
}
