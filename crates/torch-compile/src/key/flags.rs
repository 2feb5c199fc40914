//! Why each config flag is in a key or out of it.

use std::rc::Rc;

use whymiss_model::words;
use whymiss_report::Flag;

use super::component::{self, AUTOGRAD_CONFIG, COMMS_CONFIG, Component, INDUCTOR_CONFIG};
use super::variables::Table;
use crate::python;

const IGNORED: &str = "inductor_config[_cache_config_ignore_prefix]";
const MAX_VALUE_LENGTH: usize = 120;
/// They only steer logs, progress bars, locks and folders.
const WITHOUT_EFFECT: &[&str] = &[
    "debug",
    "disable_progress",
    "file_lock_timeout",
    "global_cache_dir",
    "log_tlparse",
    "torchinductor_worker_logpath",
    "verbose_progress",
    "worker_log_path",
];

pub fn cannot_change_code(flag: &str) -> bool {
    WITHOUT_EFFECT.contains(&flag)
}

/// The module in which the user sets a component's flags.
pub fn module_of(component: &str) -> &'static str {
    match component {
        AUTOGRAD_CONFIG => "torch._functorch.config",
        COMMS_CONFIG => "torch._inductor.config_comms",
        _ => "torch._inductor.config",
    }
}

/// Each with its component, its name and its value.
pub fn hashed(components: &[Rc<Component>]) -> impl Iterator<Item = (&'static str, &str, &str)> {
    let of = move |name| component::find(components, name).into_iter();
    let items = move |name| {
        of(name)
            .flat_map(|it| &it.children)
            .map(move |it| (name, it.own_name(), &*it.text))
    };
    let inductor = [INDUCTOR_CONFIG, COMMS_CONFIG].into_iter().flat_map(items);
    inductor.chain(
        of(AUTOGRAD_CONFIG)
            .flat_map(|it| &it.parts)
            .map(|(name, value)| (AUTOGRAD_CONFIG, &**name, &**value)),
    )
}

/// The key carries the rule of its own release.
pub fn ignored_prefix<'a>(components: &'a [Rc<Component>], flag: &str) -> Option<&'a str> {
    let list = component::find(components, IGNORED)?
        .text
        .trim_matches(['[', ']']);
    python::split(list, ", ")
        .filter_map(python::unquoted)
        .find(|it| flag.starts_with(it))
}

pub fn explain(components: &[Rc<Component>], table: Table) -> Vec<Flag> {
    let included = hashed(components).map(|(component, name, value)| Flag {
        flag: format!("{name}={}", words::shorten(value, MAX_VALUE_LENGTH)),
        origin: module_of(component).into(),
        included: true,
        reason: match component {
            AUTOGRAD_CONFIG => "It is not in _save_config_ignore. Only the AOTAutograd key has it.",
            _ => "Its name starts with nothing in _cache_config_ignore_prefix.",
        }
        .into(),
        warning: cannot_change_code(name)
            .then(|| "It cannot change the code, yet changing it misses the cache.".into()),
    });
    let has_autograd = hashed(components).any(|it| it.0 == AUTOGRAD_CONFIG);
    let left_out = table.left_out().filter_map(|row| {
        let reason = match row.component {
            AUTOGRAD_CONFIG => has_autograd.then(|| "It is in _save_config_ignore.".to_owned())?,
            _ => format!(
                "Its name starts with `{}`, which is in _cache_config_ignore_prefix.",
                ignored_prefix(components, row.flag)?
            ),
        };
        let warning = components
            .iter()
            .any(|it| it.name == row.flag)
            .then(|| "It comes back as a component of its own.".into());
        Some(Flag {
            flag: row.flag.into(),
            origin: module_of(row.component).into(),
            included: false,
            reason,
            warning,
        })
    });
    included.chain(left_out).collect()
}
