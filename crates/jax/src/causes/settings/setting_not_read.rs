use whymiss_jax_key::settings;

use crate::prelude::*;

cause! {
    id: "setting-not-read",
    severity: Warning,
    title: "A setting that JAX does not read",
    explanation: "The release has no such option, or the option has no variable. JAX ignores such \
        a variable in silence.",
    fix: "Check the spelling, and that the installed release has the option.",
}

pub fn detect(setting: &OptionSetting) -> Option<Finding> {
    let (jax, name) = (setting.release_name(), setting.spelled());
    let finding = match &setting.option {
        Some(_) if setting.is_read() => return None,
        Some(option) => {
            let finding = CAUSE.finding(format!("{jax} does not read the variable {name}."));
            let option = option.name;
            finding.advice(format!("Call jax.config.update(\"{option}\", …) instead."))
        }
        None => {
            let finding = CAUSE.finding(format!("{jax} does not know {name}."));
            let has_it = |release: &_| settings::find(&setting.name, *release).is_some();
            let span = settings::releases().filter(has_it).minmax().into_option();
            let span = span.map(|(first, last)| format!("{first} to {last}"));
            finding.each(span, |all, span| all.version("known to", span))
        }
    };
    Some(finding.place("given in", &setting.given.place))
}
