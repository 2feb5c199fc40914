use crate::prelude::*;

cause! {
    id: "logged-flags-disagree",
    severity: Warning,
    title: "Logged flags do not give their digest",
    explanation: "Some flag lines were left out, cut or edited, so the flags are not shown.",
    fix: "Ask for the log as it was written.",
}

pub fn detect(launch: &Launch) -> Option<Finding> {
    let mut recovered = launch.lookups.iter().flat_map(|it| &it.recovered);
    recovered.find(|it| it.flags_disagree)?;
    let summary = "The flags in the log do not give the digest that JAX logged for them.";
    Some(CAUSE.finding(summary).entry(entry::FLAGS))
}
