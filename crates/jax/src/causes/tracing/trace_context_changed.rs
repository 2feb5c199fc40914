use whymiss_model::recompiles::names;

use crate::prelude::*;

cause! {
    id: "trace-context-changed",
    severity: Cause,
    title: "Trace context changed",
    explanation: "Some JAX options and context managers, such as the mesh, are part of the tracing \
        cache's key.",
    fix: "Set the option once, before the first call, or make every call inside the same context \
        manager.",
}

const ENVIRONMENT_COMMAND: &str = "python -c 'import jax; jax.print_environment_info()'";

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let mut series = all.of(&[ChangeKind::Context])?;
    series.retain(|it| !super::caches_cleared::counts_clearings(it));
    series.first()?;
    let reason = CAUSE.reason(format!("{} changed", names(&series)), &series);
    Some(reason.with(|mut finding| {
        for it in series.iter().take(4) {
            let possible = it.leaves().next().and_then(|it| it.plain()).map(|it| &*it.traits).unwrap_or_default();
            for option in possible {
                let remedy = format!("Positions move between releases, and the input does not give the release. {}", CAUSE.fix);
                finding = finding.fact(&format!("{} may be", it.path), &**option).advice(remedy).command(ENVIRONMENT_COMMAND);
            }
        }
        match series[0].leaves().next() {
            Some(_) => finding,
            None => finding.advice("This release does not name the option, and once it has seen two contexts it blames every miss on them. This command names the reason.").command(CAPTURE_COMMAND),
        }
    }))
}
