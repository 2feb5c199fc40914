use whymiss_release::jax;

use crate::prelude::*;

cause! {
    id: "kernel-moved",
    severity: Cause,
    title: "A kernel's source lines moved",
    explanation: "A Pallas kernel carries the file, line and column of each operation, and of its \
        callers, into the key. A blank line or another checkout path changes it. Mosaic GPU, and \
        releases before 0.7.1, keep one line under any limit: there the finding gives a call that \
        works.",
    fix: "Set JAX_TRACEBACK_IN_LOCATIONS_LIMIT=0 in both runs. Profiles and compiler errors then \
        name no source lines.",
    affects: "Triton and Mosaic GPU in all releases; Mosaic TPU up to 0.10.2",
    edits: &[["JAX_TRACEBACK_IN_LOCATIONS_LIMIT", "0"]],
    supersedes: &[&crate::causes::forecasts::locations_in_key::CAUSE],
}

const FULL_TRACEBACKS: &str = "jax_include_full_tracebacks_in_locations";
const FRAME_LIMIT: &str = "jax_traceback_in_locations_limit";
const EXCLUDE_ALL_FILES: &str = "Call jax.extend.source_info_util.register_exclusion(\"\") before \
    anything is traced, in both runs. Profiles and compiler errors then name no source lines. \
    JAX_TRACEBACK_IN_LOCATIONS_LIMIT=0 is not enough here, as one line stays in the kernel.";

/// It names no kernel, so that all the kernels of one language make one finding.
pub fn finding(changes: &[&Change]) -> Finding {
    let locations = changes[0].subject.split(" `").next().unwrap_or_default();
    let finding = CAUSE.finding(format!(
        "Only {locations} differ, and they are hashed with it."
    ));
    // Mosaic GPU gives its module a line, whatever the limit on tracebacks.
    let keeps_line = changes.iter().any(|it| it.subject.contains("Mosaic GPU"));
    finding.when(keeps_line, |it| it.advice(EXCLUDE_ALL_FILES))
}

/// The usual fix does nothing under some releases and settings.
pub fn fit_advice(case: &Case, finding: Finding) -> Finding {
    if finding.remedy != CAUSE.remedy() {
        return finding;
    }
    let parts = case.parts();
    let is_set = |name, value| parts.map(|it| it.option(name).as_deref() == Some(value));
    if !jax::CAN_DROP_ALL_FRAMES.contains(parts[1].rules.release) {
        finding.advice(EXCLUDE_ALL_FILES)
    } else if is_set(FULL_TRACEBACKS, "false").contains(&true) {
        let edits = &[
            ["JAX_TRACEBACK_IN_LOCATIONS_LIMIT", "0"],
            ["JAX_INCLUDE_FULL_TRACEBACKS_IN_LOCATIONS", "true"],
        ];
        finding.advice(Remedy { edits, ..format!(
            "Set JAX_TRACEBACK_IN_LOCATIONS_LIMIT=0 and JAX_INCLUDE_FULL_TRACEBACKS_IN_LOCATIONS=true \
             in both runs: the limit is ignored while {FULL_TRACEBACKS} is off."
        ).into() })
    } else if is_set(FRAME_LIMIT, "0") == [true, true] {
        finding.advice(
            "Lines are already left out, but a location also holds the names of the scopes around \
             it. Keep those names the same.",
        )
    } else {
        finding
    }
}
