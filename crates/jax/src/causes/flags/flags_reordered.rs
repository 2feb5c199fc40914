use whymiss_jax_key::flags::hashed;

use super::changes::FlagCase;
use crate::prelude::*;

cause! {
    id: "flags-reordered",
    severity: Cause,
    title: "The flags are in another order",
    explanation: "Early releases hash flags in the order given.",
    fix: "Give the flags in one order, or upgrade to 0.4.25 or later, which sorts them.",
    affects: "up to 0.4.24",
}

pub fn detect(flags: &mut FlagCase) -> Option<Finding> {
    let (given, parts) = (flags.case.both(|it| &it.flags), &flags.case.b.parts);
    let given = given.filter(|_| flags.is_unexplained)?;
    let [a, b] = given.map(|it| hashed(it, parts.rules).join(" "));
    if a == b {
        // Only the rules differ, and the upgrade accounts for that.
        flags.case.open.push(entry::FLAGS);
        return None;
    }
    let release = parts.release_name();
    let summary =
        format!("The same flags come in another order, and {release} does not sort them.");
    let finding = CAUSE.finding(summary).entry(entry::FLAGS);
    Some(finding.setting("order", [a, b]))
}
