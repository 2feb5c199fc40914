//! Why each config flag is in a key or out of it.

use whymiss_report::Flag;

use super::variables::{Row, Table};
use crate::prelude::*;

pub const CONFIGS: [&str; 3] = [INDUCTOR_CONFIG, COMMS_CONFIG, AUTOGRAD_CONFIG];
const COMMS_CONFIG: &str = "inductor_config_comms";
const IGNORED: &str = "inductor_config[_cache_config_ignore_prefix]";
const MAX_VALUE_LENGTH: usize = 120;
/// They only steer logs, progress bars, locks and folders.
pub const WITHOUT_EFFECT: &[&str] = &[
    "debug",
    "disable_progress",
    "file_lock_timeout",
    "global_cache_dir",
    "log_tlparse",
    "torchinductor_worker_logpath",
    "verbose_progress",
    "worker_log_path",
];

/// The module in which the user sets a component's flags.
pub fn module_of(component: &str) -> &'static str {
    match component {
        AUTOGRAD_CONFIG => "torch._functorch.config",
        COMMS_CONFIG => "torch._inductor.config_comms",
        _ => "torch._inductor.config",
    }
}

/// Each with its component, its name and its value.
pub fn hashed(key: &Key) -> impl Iterator<Item = (&'static str, &str, &str)> {
    let configs = CONFIGS.into_iter();
    let configs = configs.filter_map(|name| Some((name, key.find(name)?)));
    configs.flat_map(|(name, it)| it.values().map(move |(flag, value)| (name, flag, value)))
}

pub fn explain(key: &Key, table: Table) -> Vec<Flag> {
    let included = hashed(key).map(|(component, name, value)| {
        let reason = match component {
            AUTOGRAD_CONFIG => "It is not in _save_config_ignore. Only the AOTAutograd key has it.",
            _ => "Its name starts with nothing in _cache_config_ignore_prefix.",
        };
        let warning = "It cannot change the code, yet changing it misses the cache.";
        Flag {
            flag: format!("{name}={}", words::shorten(value, MAX_VALUE_LENGTH)),
            origin: module_of(component).into(),
            included: true,
            reason: reason.into(),
            warning: WITHOUT_EFFECT.contains(&name).then(|| warning.into()),
        }
    });
    let left_out = table.left_out().filter_map(|row| {
        let comes_back = key.components.iter().any(|it| it.name == row.flag);
        Some(Flag {
            flag: row.flag.into(),
            origin: module_of(row.component).into(),
            included: false,
            reason: why_left_out(key, row)?,
            warning: comes_back.then(|| "It comes back as a component of its own.".into()),
        })
    });
    included.chain(left_out).collect()
}

/// The key carries the rule of its own release.
fn why_left_out(key: &Key, row: &Row) -> Option<String> {
    if row.component == AUTOGRAD_CONFIG {
        key.find(AUTOGRAD_CONFIG)?.parts.first()?;
        return Some("It is in _save_config_ignore.".into());
    }
    let list = python::items(&key.find(IGNORED)?.text, '[', ']')?;
    let mut prefixes = list.into_iter().filter_map(python::unquoted);
    let prefix = prefixes.find(|it| row.flag.starts_with(it));
    prefix
        .map(|it| format!("Its name starts with `{it}`, which is in _cache_config_ignore_prefix."))
}
