use whymiss_jax_key::rules::Rule;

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
    let finding = if parts.reading.recipe.keep_locations {
        CAUSE.finding(
            "Source locations are hashed, so a moved line or another checkout path will miss.",
        )
    } else if parts.facts()?.kernels > 0 && !parts.rules.has(Rule::StripsMosaic) {
        CAUSE
            .finding(
                "A Mosaic kernel's source locations are hashed, so a moved line or another \
                 checkout path will miss.",
            )
            .advice(format!(
                "Upgrade to {} or later, which strips them.",
                Rule::StripsMosaic.since()?
            ))
    } else {
        return None;
    };
    Some(finding.entry(entry::COMPUTATION))
}
