use crate::prelude::*;

cause! {
    id: "locations-in-key",
    severity: Warning,
    title: "Source locations are in the key",
    explanation: "Any moved line, and any other checkout path, will miss.",
    fix: "Set JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY=false unless profiles must show exact \
        lines.",
    edits: &[["JAX_COMPILATION_CACHE_INCLUDE_METADATA_IN_KEY", "false"]],
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let hashed = "are hashed, so a moved line or another checkout path will miss.";
    let finding = if parts.reading.recipe.keep_locations {
        CAUSE.finding(format!("Source locations {hashed}"))
    } else if parts.facts()?.kernels > 0 && !parts.rules.has(Rule::StripsMosaic) {
        let finding = CAUSE.finding(format!("A Mosaic kernel's source locations {hashed}"));
        let fixed = Rule::StripsMosaic.since()?;
        finding.advice(format!("Upgrade to {fixed} or later, which strips them."))
    } else {
        return None;
    };
    Some(finding.entry(entry::COMPUTATION))
}
