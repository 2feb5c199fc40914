use crate::prelude::*;

cause! {
    id: "settings-affect-caches",
    severity: Note,
    title: "Options that a cache depends on",
    explanation: "JAX's options are not hashed themselves. One counts only if it changes the \
        program, the compile options or the devices.",
    fix: "Give those that reach the persistent key the same value in every run and on every \
        host.",
}

const MAX_LISTED: usize = 8;

pub fn detect(settings: &[OptionSetting]) -> Option<Finding> {
    let is_changed = |it: &&OptionSetting| it.is_read() && !it.is_default();
    let changed = settings.iter().filter(is_changed);
    let effects = changed.filter_map(|it| Some((it, it.option.as_ref()?.effect())));
    let mut effects: Vec<_> = effects.filter(|(_, it)| it.is_known()).collect();
    effects.sort_by_key(|(_, effect)| effect.key.is_none());
    effects.first()?;
    let options = words::count(effects.len(), "option");
    let summary = format!("The settings change {options} that a cache depends on.");
    let listed = effects.into_iter().take(MAX_LISTED);
    Some(listed.fold(CAUSE.finding(summary), |finding, (it, _)| {
        let label = format!("{} = {}", it.name, words::shorten(&it.shown_value(), 60));
        finding.setting(&label, it.affected())
    }))
}
