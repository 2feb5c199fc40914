//! The settings of a dump, with what each affects.

use crate::prelude::*;

/// `note` says which release the options are as in.
pub fn of(dump: &Dump, options: &[OptionSetting], note: String) -> Vec<Section> {
    let columns = ["option", "value", "default", "affects", "from"];
    let options = Section::table("JAX options", &columns, options.iter().map(row).collect());
    let sections = [options.with_note(note), others(dump)].into_iter();
    sections.filter(|it| !it.rows.is_empty()).collect()
}

fn row(setting: &OptionSetting) -> Row {
    let option = setting.option.as_ref().filter(|_| setting.is_read());
    let effect = option.map(|option| option.effect());
    let tone = match effect {
        None => Tone::Warning,
        Some(_) if setting.value().is_none() || setting.given.is_disputed => Tone::Warning,
        Some(effect) if !effect.is_known() => Tone::Muted,
        Some(_) => Tone::Plain,
    };
    Row::new([
        setting.name.as_str(),
        &setting.shown_value(),
        option.map_or("", |option| option.default.unwrap_or("None")),
        &setting.affected(),
        &setting.given.place,
    ])
    .with_tone(tone)
}

fn others(dump: &Dump) -> Section {
    let variables = dump.variables.iter().filter(|it| !it.0.starts_with("JAX_"));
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
