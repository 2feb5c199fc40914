//! What one launch shows of why a cache did not serve.

pub mod backward_never_run;
pub mod cache_bypassed;
pub mod every_graph_hit;
pub mod inductor_caches_off;
pub mod stored_guard_failed;

use crate::prelude::*;

chapter!("torch.compile: its caches in one launch"; &Run => Finding);
