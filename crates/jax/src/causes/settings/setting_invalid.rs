use whymiss_jax_key::settings::Kind;

use crate::prelude::*;

cause! {
    id: "setting-invalid",
    severity: Warning,
    title: "A value that JAX does not take",
    explanation: "JAX raises on such a value, so the run either failed or did not have it.",
    fix: "Use one of the values that the option takes. Choices are case-sensitive.",
}

pub fn detect(setting: &OptionSetting) -> Option<Finding> {
    let is_refused = setting.is_read() && setting.value().is_none() && !setting.given.is_computed;
    let option = setting.option.as_ref().filter(|_| is_refused)?;
    let takes = match option.kind {
        Kind::Bool => "true or false, 1 or 0".into(),
        Kind::Integer => "a whole number".into(),
        Kind::Float => "a number".into(),
        Kind::Choice | Kind::Text => format!("one of {}", option.choices.join(", ")),
    };
    let text = words::shorten(&setting.given.text, 80);
    let (jax, name) = (setting.release_name(), setting.spelled());
    let finding = CAUSE.finding(format!("{jax} does not take {text:?} for {name}."));
    let finding = finding.fact("it takes", takes);
    Some(finding.place("given in", &setting.given.place))
}
