use crate::prelude::*;

cause! {
    id: "tracing-miss-unexplained",
    severity: Warning,
    title: "Traced again, with no reason given",
    explanation: "JAX could not explain the miss, or the record is cut short.",
    fix: "Check the static arguments first: up to 0.5.3, and in 0.11.2 and later, JAX gives no \
        explanation when one changes. Make such an argument an ordinary one, or keep to a few \
        values.",
    affects: "JAX 0.4.24 and later",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    (all.unexplained > 0 && all.first.signature.is_none() && all.first.stated.is_some())
        .then(|| CAUSE.reason("the log does not say why", &[]))
}
