//! The settings that a lookup offers for editing.

use whymiss_report::{Control, Setting};

use crate::entry::{COMPRESSION, CUSTOM_HOOK};
use crate::lookup::JaxLookup;
use crate::names::{CACHE_DIR, INCLUDE_METADATA, LIBTPU_INIT_ARGS, TOPOLOGY_FILE, XLA_FLAGS};
use crate::parts::value;
use crate::settings::{self, Kind};

/// Like the compression and the custom hook, it is no option of JAX's, but is edited as one.
pub const ARGV: &str = "argv";

const PROMINENT: &[&str] = &[
    CACHE_DIR,
    "jax_persistent_cache_enable_xla_caches",
    INCLUDE_METADATA,
];

pub fn controls(lookup: &JaxLookup) -> Vec<Control> {
    let Some(config) = &lookup.inputs.config else {
        return Vec::new();
    };
    let parts = &lookup.parts;
    let variable = |name: &str, prominent| {
        let value = config.variable(name).map(str::to_owned);
        control(Setting::Variable(name.into()), value, &[], prominent)
    };
    let option = |name: &str, value: Option<String>, choices: &[&str]| {
        let prominent = PROMINENT.contains(&name);
        control(Setting::Option(name.into()), value, choices, prominent)
    };
    let has_libtpu = config.variable(LIBTPU_INIT_ARGS).is_some() || parts.platform() == Some("tpu");
    let mut xla_flags = variable(XLA_FLAGS, true);
    let flags = whymiss_xla_proto::flag_names(&parts.schema).into_iter();
    xla_flags.flags = flags.map(|it| format!("--{it}")).collect();
    let mut controls = vec![xla_flags, variable(LIBTPU_INIT_ARGS, has_libtpu)];
    let names = config.env.iter().flatten().map(|(name, _)| name.as_str());
    let others = names.filter(|name| ![XLA_FLAGS, LIBTPU_INIT_ARGS].contains(name));
    controls.extend(others.map(|name| variable(name, false)));
    controls.extend(settings::all(parts.rules.release).map(|it| match it.kind {
        Kind::Bool => option(it.name, config.value_of(&it), &["false", "true"]),
        _ => option(it.name, config.value_of(&it), &it.choices),
    }));
    let compression = value(&parts.compression).cloned();
    controls.push(option(COMPRESSION, compression, &["zlib", "zstandard"]));
    if lookup.entry(CUSTOM_HOOK).is_some() {
        controls.push(option(CUSTOM_HOOK, value(&parts.custom_hook).cloned(), &[]));
    }
    let argv = shlex::try_join(config.argv.iter().map(String::as_str)).ok();
    controls.push(option(ARGV, argv, &[]));
    let topology = value(&parts.topology).map(|topology| topology.readable_json());
    let document = Setting::Document(TOPOLOGY_FILE.into());
    controls.push(control(document, topology, &[], true));
    controls
}

fn control(setting: Setting, value: Option<String>, choices: &[&str], prominent: bool) -> Control {
    Control {
        setting,
        value,
        choices: choices.iter().map(|&it| it.into()).collect(),
        flags: Vec::new(),
        prominent,
    }
}
