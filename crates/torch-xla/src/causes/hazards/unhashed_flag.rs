use crate::prelude::*;

cause! {
    id: "torch-unhashed-flag",
    severity: Warning,
    title: "A flag is applied but not hashed",
    explanation: "Only tokens that begin with --xla are hashed. Other libtpu flags, the contents \
        of a flag file and the rest of a quoted value with a space are not.",
    fix: "Keep a cache folder for each value of these settings.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn detect((variables, name): (&Variables, &str)) -> Option<Finding> {
    let tokens = variables.tokens(name);
    let foreign = words::list(tokens.filter(|it| variables::is_foreign(it)), 4);
    let summary =
        format!("{name} has text that does not begin with --xla, and so is not in the key.");
    let finding = CAUSE.finding(summary).entry(name);
    (!foreign.is_empty()).then(|| finding.setting("not hashed", foreign))
}
