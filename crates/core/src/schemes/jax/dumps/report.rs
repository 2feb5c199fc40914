//! What a dump's settings mean for the caches.

use whymiss_release::Release;
use whymiss_report::{Finding, Row, Section, Tone};

use super::gather::{Dump, OptionSetting};
use crate::explain::causes::{FindingExt, jax_settings as cause};
use crate::schemes::jax::settings::{self, Effect, Kind};
use crate::words;

const MOST_LISTED: usize = 8;

pub(super) fn of(dump: &Dump, release: Option<Release>) -> (Vec<Finding>, Vec<Section>) {
    let (release, note) = match release {
        Some(release) => (Some(release), format!("As in JAX {release}.")),
        None => guess_release(dump),
    };
    let mut settings = dump.option_settings(release);
    settings.retain(|it| is_worth_showing(it, dump));
    let mut findings: Vec<_> = settings
        .iter()
        .filter_map(|it| fault(it, release))
        .collect();
    findings.extend(cache_off(&settings));
    findings.extend(computed(dump));
    findings.extend(effects(&settings, release));
    let rows: Vec<Row> = settings.iter().map(|it| row(it, release)).collect();
    let columns = ["option", "value", "default", "affects", "from"];
    let sections = [
        Section::table("JAX options", &columns, rows).with_note(note),
        others(dump),
    ];
    let sections = sections.into_iter().filter(|it| !it.rows.is_empty());
    (findings, sections.collect())
}

/// With a sentence that says so.
fn guess_release(dump: &Dump) -> (Option<Release>, String) {
    let guess = dump.release_by_names();
    let note = match guess {
        Some(guess) => format!("No release is given. The names fit JAX {guess}, which is assumed."),
        None => "No release is given, so each is as in the last release that had it.".into(),
    };
    (guess, note)
}

/// Many `JAX_` variables, such as the coordinator's address, are no options and may be private.
fn is_worth_showing(setting: &OptionSetting, dump: &Dump) -> bool {
    match setting.is_variable {
        true => settings::exists(&setting.name) || setting.name.contains("cache"),
        false => !dump.is_printout() || setting.option.is_some() && !setting.is_default(),
    }
}

fn spelled(setting: &OptionSetting) -> String {
    match setting.is_variable {
        true => setting.name.to_uppercase(),
        false => setting.name.clone(),
    }
}

fn shown_value(setting: &OptionSetting) -> String {
    match setting.value() {
        Some(value) => value.unwrap_or("None".into()),
        None => setting.given.text.clone(),
    }
}

fn fault(setting: &OptionSetting, release: Option<Release>) -> Option<Finding> {
    let name = spelled(setting);
    let jax = release.map_or("JAX".into(), |release| format!("JAX {release}"));
    let finding = match &setting.option {
        None => {
            let finding = cause::SETTING_NOT_READ.finding(format!("{jax} does not know {name}."));
            let has_it = |release: &Release| settings::find(&setting.name, *release).is_some();
            match settings::releases()
                .find(has_it)
                .zip(settings::releases().rfind(has_it))
            {
                Some((first, last)) => finding.value("known to", format!("{first} to {last}")),
                None => finding,
            }
        }
        Some(option) if !setting.is_read() => cause::SETTING_NOT_READ
            .finding(format!("{jax} does not read the variable {name}."))
            .advice(format!(
                "Call jax.config.update(\"{}\", …) instead.",
                option.name
            )),
        Some(option) if setting.value().is_none() && !setting.given.is_computed => {
            let takes = match option.kind {
                Kind::Bool => "true or false, 1 or 0".into(),
                Kind::Integer => "a whole number".into(),
                Kind::Float => "a number".into(),
                Kind::Choice | Kind::Text => format!("one of {}", option.choices.join(", ")),
            };
            let text = words::shorten(&setting.given.text, 80);
            cause::SETTING_INVALID
                .finding(format!("{jax} does not take {text:?} for {name}."))
                .value("it takes", takes)
        }
        Some(_) => return None,
    };
    Some(finding.value("given in", &setting.given.place))
}

fn cache_off(settings: &[OptionSetting]) -> Option<Finding> {
    let setting = settings
        .iter()
        .find(|it| it.name == "jax_enable_compilation_cache")?;
    let is_off = setting.value()?? == "false" && !setting.given.is_disputed;
    let summary = format!(
        "{} is false, so no entry is read or written.",
        spelled(setting)
    );
    let finding = cause::CACHE_SWITCHED_OFF.finding(summary);
    is_off.then(|| finding.value("given in", &setting.given.place))
}

fn computed(dump: &Dump) -> Option<Finding> {
    let matters = |name: &str| {
        let option = settings::newest(&name.to_lowercase());
        option.is_some_and(|it| it.effect() != Effect::default()) || is_flags(name)
    };
    let all = dump.variables.iter().chain(&dump.options);
    let computed: Vec<_> = all
        .filter(|(name, it)| it.is_computed && matters(name))
        .collect();
    computed.first()?;
    let names = words::list(computed.iter().map(|(name, _)| name), 4);
    let summary = format!("The input does not show the final value of {names}.");
    let finding = cause::SETTING_COMPUTED.finding(summary);
    let listed = computed.into_iter().take(MOST_LISTED);
    Some(listed.fold(finding, |finding, (name, it)| finding.value(name, &it.text)))
}

fn is_flags(name: &str) -> bool {
    name.ends_with("_FLAGS") || name.ends_with("_ARGS")
}

fn effects(settings: &[OptionSetting], release: Option<Release>) -> Option<Finding> {
    let changed = settings
        .iter()
        .filter(|it| it.is_read() && !it.is_default());
    let effects = changed.filter_map(|it| Some((it, it.option.as_ref()?.effect())));
    let mut effects: Vec<_> = effects.filter(|(_, it)| *it != Effect::default()).collect();
    effects.sort_by_key(|(_, effect)| effect.key.is_none());
    effects.first()?;
    let options = words::count(effects.len(), "option");
    let summary = format!("The settings change {options} that a cache depends on.");
    let listed = effects.into_iter().take(MOST_LISTED);
    Some(listed.fold(
        cause::SETTINGS_AFFECT_CACHES.finding(summary),
        |finding, (it, _)| {
            let label = format!("{} = {}", it.name, words::shorten(&shown_value(it), 60));
            finding.value(&label, affected(it, release))
        },
    ))
}

/// Without a release, it also says when the option had another way into the key.
fn affected(setting: &OptionSetting, release: Option<Release>) -> String {
    let Some(option) = setting.option.as_ref().filter(|_| setting.is_read()) else {
        return "nothing: it is not read".into();
    };
    let effect = option.effect();
    let releases = settings::releases().filter(|_| release.is_none() && effect.key.is_none());
    let mut others = releases.filter_map(|release| {
        Some((
            release,
            settings::find(option.name, release)?.effect().key?.entry,
        ))
    });
    match (others.next(), others.next_back()) {
        (Some((first, entry)), last) => {
            let last = last.map_or(first, |(last, _)| last);
            format!("{effect}; from {first} to {last}, the persistent key ({entry})")
        }
        _ => effect.to_string(),
    }
}

fn row(setting: &OptionSetting, release: Option<Release>) -> Row {
    let option = setting.option.as_ref().filter(|_| setting.is_read());
    let effect = option.map(|option| option.effect());
    let tone = match effect {
        None => Tone::Warning,
        Some(_) if setting.value().is_none() || setting.given.is_disputed => Tone::Warning,
        Some(effect) if effect == Effect::default() => Tone::Muted,
        Some(_) => Tone::Plain,
    };
    Row::new([
        setting.name.as_str(),
        &shown_value(setting),
        option.map_or("", |option| option.default.unwrap_or("None")),
        &affected(setting, release),
        &setting.given.place,
    ])
    .with_tone(tone)
}

fn others(dump: &Dump) -> Section {
    let variables = dump
        .variables
        .iter()
        .filter(|(name, _)| !name.starts_with("JAX_"));
    let rows = dump.packages.iter().chain(variables).map(|(name, given)| {
        let entry = match name.as_str() {
            "jax" => "the rules of the persistent key",
            "jaxlib" => "the persistent key (jax_lib version)",
            "zstandard" => "the persistent key (compression)",
            "XLA_FLAGS" => "the persistent key (XLA flags, compile_options)",
            "LIBTPU_INIT_ARGS" => "the persistent key (XLA flags)",
            "PYTHONHASHSEED" => "can change the persistent key (computation)",
            _ if name.contains("VISIBLE") => "can change the persistent key (accelerator_config)",
            _ if name.contains("libtpu") || name.contains("cuda") || name == "TPU_LIBRARY_PATH" => {
                "can change the persistent key (backend version)"
            }
            _ => "none known",
        };
        Row::new([name, &given.text, entry, &given.place])
    });
    let columns = ["name", "value", "affects", "from"];
    Section::table("Packages and other variables", &columns, rows.collect())
}
