use whymiss_model::recompiles::{names, several};

use crate::prelude::*;

cause! {
    id: "argument-placement-changed",
    severity: Cause,
    title: "Argument placed elsewhere",
    explanation: "A function is compiled for the devices and the sharding of each argument, and \
        for whether it is committed to them. It is not traced again, so JAX_EXPLAIN_CACHE_MISSES \
        says nothing.",
    fix: "Before the first call, put the argument where it will be later, with \
        jax.device_put(value, sharding). If it is the function's own output, use the sharding that \
        the function returns.",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.of(&[ChangeKind::Placement])?;
    let (name, many) = (names(&series), several(&series));
    // Each as `None` if it is not committed, or else whether it is on one device.
    let state = |it: &whymiss_model::Leaf| match it.array() {
        Some(array) => Some(array.placement.as_ref()?.contains("SingleDevice")),
        None => Some(false),
    };
    let step = |it: &&Series| Vec::from_iter(it.leaves().take(2).map(state));
    let verb = |one, more| format!("{name} {}", if many { more } else { one });
    let clause = match agreed(series.iter().map(step)).as_deref() {
        Some([None, Some(true)]) => {
            verb("becomes", "become") + " committed to a device, as by jax.device_put"
        }
        Some([Some(true), None]) => verb("is", "are") + " no longer committed to a device",
        Some([Some(true), Some(true)]) => verb("moves", "move") + " to another device",
        _ => format!("the sharding of {name} changes"),
    };
    Some(CAUSE.reason(clause, &series))
}
