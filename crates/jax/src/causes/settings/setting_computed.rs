use whymiss_jax_key::settings;

use crate::prelude::*;

cause! {
    id: "setting-computed",
    severity: Note,
    title: "A value that is worked out at run time",
    explanation: "The value holds a shell variable or a Python expression, or was cut short.",
    fix: "Send the output of `env | grep -E '^(JAX|XLA|LIBTPU)_'` and of \
        `print(jax.config.values)`, taken inside the job.",
}

const MAX_LISTED: usize = 8;

pub fn detect(dump: &Dump) -> Option<Finding> {
    let matters = |name: &str| {
        let has_flags = name.ends_with("_FLAGS") || name.ends_with("_ARGS");
        has_flags || settings::newest(&name.to_lowercase()).is_some_and(|it| it.effect().is_known())
    };
    let all = dump.variables.iter().chain(&dump.options);
    let computed = Vec::from_iter(all.filter(|(name, it)| it.is_computed && matters(name)));
    computed.first()?;
    let names = words::list(computed.iter().map(|(name, _)| name), 4);
    let summary = format!("The input does not show the final value of {names}.");
    let (finding, listed) = (CAUSE.finding(summary), computed.iter().take(MAX_LISTED));
    Some(finding.each(listed, |all, (name, it)| all.setting(name, &it.text)))
}
