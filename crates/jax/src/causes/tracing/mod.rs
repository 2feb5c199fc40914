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

use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles};

chapter!("JAX: recompiles within one launch"; &Recompiles => Reason);

pub fn reasons(recompiles: &Recompiles) -> Vec<Reason> {
    let mut reasons = detect(recompiles);
    reasons
        .iter_mut()
        .for_each(|it| libraries::fit(recompiles, it));
    let through = recompiles.first.through.as_deref();
    if through.is_some_and(|it| &*it.call == "shard_map") {
        let note = |it: Finding| {
            it.fact(
                "shard_map",
                "runs outside jit, and so compiles each operation on its own",
            )
        };
        reasons = reasons.into_iter().map(|it| it.with(note)).collect();
    }
    warm_up_missed::add(recompiles, &mut reasons);
    reasons
}
