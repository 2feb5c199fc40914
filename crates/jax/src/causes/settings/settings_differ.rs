use whymiss_jax_key::settings::Effect;

use crate::prelude::*;

cause! {
    id: "settings-differ",
    severity: Warning,
    title: "JAX's options differ",
    explanation: "Two runs give other values to options that a cache depends on. Without their \
        programs, the keys cannot show whether that mattered.",
    fix: "Give these options the same values in both runs.",
}

const MAX_LISTED: usize = 8;

/// With both programs, their own differences say more.
pub fn detect(case: &Case) -> Option<Finding> {
    if case.both_have(entry::COMPUTATION) {
        return None;
    }
    let mut changes = case.differing_options(Effect::is_known);
    changes.retain(|([_, option], _)| {
        let is_given = |it: &&Parts| it.config.options.contains_key(option.name);
        let is_shown = case.shown_options.iter().any(|it| it == option.name);
        !is_shown && case.parts().iter().any(is_given)
    });
    changes.sort_by_key(|([_, option], _)| option.effect().key.is_none());
    changes.first()?;
    let names = words::list(changes.iter().map(|([_, option], _)| option.name), 4);
    let finding = CAUSE.finding(format!("The runs differ in {names}."));
    let listed = changes.into_iter().take(MAX_LISTED);
    Some(finding.each(listed, |finding, ([_, option], values)| {
        let finding = finding.setting(option.name, values);
        finding.consequence(format!("{}: {}", option.name, option.effect()))
    }))
}
