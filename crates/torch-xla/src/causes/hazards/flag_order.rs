use crate::prelude::*;

cause! {
    id: "torch-flag-order",
    severity: Warning,
    title: "A repeated flag's order is not hashed",
    explanation: "XLA takes a flag's last value, but the tokens are sorted before they are hashed, \
        so both orders have one key.",
    fix: "Give each flag once, and empty the cache if both orders have been used.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect((variables, name): (&Variables, &str)) -> Option<Finding> {
    let (loser, winner) = variables.overridden_flags(name).next()?;
    let flag = variables::name_of(winner);
    let summary = format!(
        "{name} gives {flag} more than one value. The last one counts, but their order is not in \
         the key."
    );
    let finding = CAUSE.finding(summary).setting("applied", winner);
    Some(finding.setting("overridden", loser).entry(name))
}
