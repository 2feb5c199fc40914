use crate::prelude::*;

cause! {
    id: "cache-switched-off",
    severity: Cause,
    title: "The cache is switched off",
    explanation: "With jax_enable_compilation_cache false, JAX makes no key and logs nothing.",
    fix: "Remove the setting, or set JAX_ENABLE_COMPILATION_CACHE=true.",
    affects: "JAX 0.4.21 and later",
}

pub fn detect(setting: &OptionSetting) -> Option<Finding> {
    let is_off =
        setting.name == ENABLE_CACHE && setting.value()?? == "false" && !setting.given.is_disputed;
    let name = is_off.then(|| setting.spelled())?;
    let finding = CAUSE.finding(format!("{name} is false, so no entry is read or written."));
    Some(finding.place("given in", &setting.given.place))
}
