use crate::prelude::*;

cause! {
    id: "caches-cleared",
    severity: Cause,
    title: "JAX's caches were cleared",
    explanation: "jax.clear_caches() throws away every trace and every executable in the process.",
    fix: "Remove that call. To free one function's executables, call its own clear_cache().",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.series.iter().find(|it| counts_clearings(it))?;
    let line = series.leaves().last()?.plain()?;
    let reason = CAUSE.reason("jax.clear_caches() was called in between", &[]);
    Some(reason.with(|it| it.place("cleared at", &*line.shown)))
}

pub fn counts_clearings(series: &Series) -> bool {
    series.leaves().any(|it| it.has("cleared"))
}
