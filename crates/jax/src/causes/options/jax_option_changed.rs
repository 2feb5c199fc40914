use whymiss_jax_options::options_that_reach_compile_options;

use super::fields::{claim, is_cache_path, is_override};
use crate::prelude::*;

cause! {
    id: "jax-option-changed",
    severity: Cause,
    title: "A JAX option changed",
    explanation: "jax.config is never hashed itself, but some of its options go into the compile \
        options.",
    fix: "Give the option the same value in both runs, whether by variable or by \
        jax.config.update.",
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let is_version = |it: &FieldChange| it.name == "profile_version";
    claim(fields, &CAUSE, is_version, |_| {
        "The profile version differs; jax_xla_profile_version sets it.".into()
    })
}

/// The options that differ between the two configs, with the fields that each has set.
pub fn of_configs(case: &mut Case) -> Vec<Finding> {
    let options = case.changed_options(entry::OPTIONS).into_iter();
    let known = options_that_reach_compile_options(case.b.parts.rules.release);
    let findings = options.filter_map(|option| {
        let name = &option.name;
        let set = &known.iter().find(|it| it.name == name)?.fields;
        let fields = case.take_fields(|it| set.contains(&it.name.as_str()) && !is_cache_path(it));
        fields.first()?;
        let summary = format!("{name} differs, and JAX copies it into the compile options.");
        let finding = with_consequences(CAUSE.finding(summary).entry(entry::OPTIONS), &fields);
        Some(case.show_options(finding, vec![option]))
    });
    findings.collect()
}

/// A log has no config, but the fields themselves say which of JAX's options can set them.
pub fn of_fields(fields: &mut Vec<FieldChange>, release: Release) -> Vec<Finding> {
    let known = options_that_reach_compile_options(release);
    let findings = known.iter().filter_map(|option| {
        let claims = |it: &FieldChange| {
            option.fields.contains(&it.name.as_str()) && !is_cache_path(it) && !is_override(it)
        };
        let first = fields.iter().find(|it| claims(it))?.name.as_str();
        let setters = known.iter().filter(|it| it.fields.contains(&first));
        let setters = setters.map(|it| it.name).join(" or ");
        claim(fields, &CAUSE, claims, |names| {
            format!("The compile options differ in {names}, which JAX sets from {setters}.")
        })
    });
    findings.collect()
}

pub fn of_key_form(case: &Case) -> Option<Finding> {
    let [a, b] = case.parts().map(|it| it.original_form);
    (a != b).then(|| CAUSE.finding(format!("{ORIGINAL_FORM} is on in only one run.")))
}
