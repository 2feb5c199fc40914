use super::fields::claim;
use crate::prelude::*;

cause! {
    id: "profile-changed",
    severity: Cause,
    title: "Another execution profile",
    explanation: "With profile-guided latency estimation, the profile, or a marker that one was \
        used, is in the compile options.",
    fix: "Give both runs the same profile, or the same JAX_ENABLE_PGLE.",
    steps: &[
        Step::Within(since(0, 5, 1), "a run that only reads what a run with PGLE wrote can set \
            JAX_COMPILATION_CACHE_EXPECT_PGLE=1 instead."),
    ],
    affects: "0.4.29 and later",
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let is_profile = |it: &FieldChange| it.name == "fdo_profile";
    let summary = "The compile was guided by another execution profile, or by none.";
    claim(fields, &CAUSE, is_profile, |_| summary.into())
}
