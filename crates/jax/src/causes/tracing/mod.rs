//! Why a function was traced or compiled again within one launch. A leaf gets its traits in
//! `capture/parts`.

pub mod argument_placement_changed;
pub mod argument_structure_changed;
pub mod argument_type_changed;
pub mod caches_cleared;
pub mod compiled_again_alike;
pub mod compiled_again_unrecorded;
pub mod first_trace;
pub mod function_redefined;
mod libraries;
pub mod static_argument_changed;
pub mod trace_context_changed;
pub mod tracing_miss_unexplained;
pub mod warm_up_missed;

use crate::prelude::*;

chapter!("JAX: recompiles within one launch"; &Recompiles => Reason);

pub fn reasons(recompiles: &Recompiles) -> Vec<Reason> {
    let through = recompiles.first.through.as_deref();
    let is_shard_map = through.is_some_and(|it| &*it.call == "shard_map");
    let note = "runs outside jit, and so compiles each operation on its own";
    let mut reasons = Vec::from_iter(detect(recompiles).into_iter().map(|mut reason| {
        libraries::fit(recompiles, &mut reason);
        reason.with(|it| it.when(is_shard_map, |it| it.fact("shard_map", note)))
    }));
    warm_up_missed::add(recompiles, &mut reasons);
    reasons
}
