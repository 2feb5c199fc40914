use whymiss_model::recompiles::names;

use crate::prelude::*;

cause! {
    id: "argument-type-changed",
    severity: Cause,
    title: "Argument type changed",
    explanation: "A function is traced again for each shape, dtype, weak type and sharding of its \
        arguments.",
    fix: "Call it with arguments of the same shapes and dtypes each time.",
}

const WEAK: &str = "A Python number is weakly typed and an array is not. Pass the same kind each time, for example with \
    jnp.asarray(value, dtype=jnp.float32).";
const GROWING: &str = "If it grows by concatenation, allocate it at its full size, write to it with \
    jax.lax.dynamic_update_slice, and mask the rest. Otherwise pad it to a few shapes.";

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let reason = |(kind, what)| {
        let series = all.of(&[kind])?;
        let name = names(&series);
        let remedy = match kind {
            ChangeKind::Shape if series.iter().any(|it| grows_steadily(it)) => GROWING.into(),
            ChangeKind::Shape => format!("Pad {name} to one shape, or to a few."),
            ChangeKind::Dtype => format!(
                "Convert {name} to one dtype before the first call. If it is the function's own output, use the dtype that the function returns."
            ),
            ChangeKind::WeakType => WEAK.into(),
            _ => CAUSE.fix.into(),
        };
        let reason = CAUSE.reason(format!("the {what} of {name} changes"), &series);
        Some(reason.with(|it| it.advice(remedy)))
    };
    let kinds = [
        (ChangeKind::Shape, "shape"),
        (ChangeKind::Dtype, "dtype"),
        (ChangeKind::WeakType, "weak type"),
        (ChangeKind::Other, "type"),
    ];
    kinds.into_iter().filter_map(reason).collect()
}

/// By one row at each of several calls, or by any one step if it is named as a cache.
fn grows_steadily(series: &Series) -> bool {
    let sum = |it: &Array| it.sizes().flat_map(str::parse::<i64>).sum::<i64>();
    let sums = series.leaves().filter_map(|it| it.array().map(sum));
    let sums = Vec::from_iter(sums.unique().take(16));
    let step = agreed(sums.windows(2).map(|it| it[1] - it[0])).unwrap_or(0);
    (step == 1 && sums.len() > 3) || (step > 0 && series.path.contains("cache"))
}
