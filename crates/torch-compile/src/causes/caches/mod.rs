//! What one launch shows of why a cache did not serve.

pub mod backward_never_run;
pub mod cache_bypassed;
pub mod every_graph_hit;
pub mod inductor_caches_off;
pub mod stored_guard_failed;

use whymiss_model::Run;
use whymiss_model::prelude::*;

use crate::assemble::lookups::TorchLookup;

chapter!("torch.compile: its caches in one launch"; &Run => Finding);

pub fn of_lookup(lookup: &TorchLookup) -> Vec<Finding> {
    backward_never_run::detect(lookup)
        .into_iter()
        .chain(stored_guard_failed::detect(lookup))
        .collect()
}
