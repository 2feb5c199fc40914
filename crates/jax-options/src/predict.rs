//! The options of a rerun with other flags or JAX options.

use whymiss_release::Coverage;
use whymiss_xla_proto::{
    CompileOptions, Doubt, FlagEffect, Override, Schema, describe_flag, split_flags,
};

use crate::assume::ModuleShape;
use crate::configure::{AUTOTUNE_MODE, Configured, PGLE_OVERRIDE};
use crate::launch::{Launch, Unpredictable};

/// Carries the difference between two launches over to options that were recorded in the first.
///
/// Whatever the program itself set stays. `module` gives the process, and the size on which
/// detailed logging depends; without it, a change of that threshold cannot be predicted.
pub fn predict(
    recorded: &CompileOptions,
    before: &Launch,
    after: &Launch,
    module: Option<&ModuleShape>,
) -> Result<CompileOptions, Unpredictable> {
    if (before.jax, before.jaxlib) != (after.jax, after.jaxlib) {
        return refuse("another release has other defaults, and may lower the program differently");
    }
    let schema = before.schema();
    let (old, new) = (Configured::of(before)?, Configured::of(after)?);
    check_doubts(&old, &new, before.xla_flags, after.xla_flags)?;

    let mut predicted = recorded.clone();
    for field in old.options.fields_unlike(&new.options, &schema) {
        if is_set_as_modelled(field, recorded, &old)? {
            predicted.copy_field(&new.options, &schema, field);
        }
    }
    if old.shares_autotuning != new.shares_autotuning {
        predicted.copy_field(&new.options, &schema, AUTOTUNE_MODE);
        new.set_process(
            &mut predicted,
            module.map_or(0, |module| module.process_index),
        );
    }
    if old.detailed_logging_above != new.detailed_logging_above {
        let Some(module) = module else {
            return refuse("detailed logging depends on the size of the module, which is missing");
        };
        new.set_detailed_logging(&mut predicted, module.operations);
    }
    match (old.uses_pgle, new.uses_pgle) {
        (false, true) => predicted.set_override(PGLE_OVERRIDE, Override::Text(Vec::new())),
        (true, false) if recorded.has(&schema, "fdo_profile") => {
            return refuse("this lookup is for a profiled module, and without PGLE there is none");
        }
        (true, false) => predicted.remove_overrides(&[PGLE_OVERRIDE]),
        _ => {}
    }
    if predicted != *recorded && schema.coverage() != Coverage::Exact {
        return refuse(format!(
            "whymiss has no table of the flags and defaults of jaxlib {}",
            before.jaxlib
        ));
    }
    Ok(predicted)
}

/// Whether a field that the launches set differently will follow the new launch.
fn is_set_as_modelled(
    field: &str,
    recorded: &CompileOptions,
    old: &Configured,
) -> Result<bool, Unpredictable> {
    if field.starts_with("xla_") && unreadable(old).is_some() {
        return refuse(format!("XLA_FLAGS cannot be read, and may set {field} too"));
    }
    let is_explained = recorded.has_same(&old.options, &old.schema, field);
    match field {
        "env_option_overrides" => Ok(false),
        // JAX has the last word on these: always, and where it has found CUDA.
        AUTOTUNE_MODE if old.shares_autotuning => Ok(false),
        "xla_gpu_cuda_data_dir" => Ok(is_explained),
        _ if is_explained => Ok(true),
        _ => refuse(format!(
            "the recorded value of {field} does not follow from the flags and options given, \
             so something else sets it"
        )),
    }
}

/// A flag in doubt does no harm if it stays, along with every flag that touches the same fields.
fn check_doubts(
    old: &Configured,
    new: &Configured,
    before: &str,
    after: &str,
) -> Result<(), Unpredictable> {
    if let Some(doubt) = unreadable(new)
        .or(unreadable(old))
        .filter(|_| before != after)
    {
        return refuse(doubt.reason.clone());
    }
    let pairs = old.doubts.iter().zip(&new.doubts);
    let shared = pairs.take_while(|(old, new)| old == new).count();
    match (old.doubts.get(shared), new.doubts.get(shared)) {
        (_, Some(added)) if !old.doubts.contains(added) => return refuse(added.reason.clone()),
        (Some(Doubt { flag, .. }), _) | (_, Some(Doubt { flag, .. })) => {
            return refuse(format!("what {flag} did in the recorded run is not known"));
        }
        (None, None) => {}
    }
    let mut doubted: Vec<&str> = new
        .doubts
        .iter()
        .flat_map(|doubt| doubt.fields.iter().copied())
        .collect();
    doubted.sort_unstable();
    doubted.dedup();
    for field in doubted {
        let moves =
            flags_setting(field, &new.schema, before) != flags_setting(field, &new.schema, after);
        if moves || !old.options.has_same(&new.options, &new.schema, field) {
            return refuse(format!(
                "{field} is also set by a flag whose effect is not known"
            ));
        }
    }
    Ok(())
}

fn unreadable(launch: &Configured) -> Option<&Doubt> {
    launch.doubts.first().filter(|doubt| doubt.flag.is_empty())
}

/// The flags that set a field, in order.
pub(crate) fn flags_setting(field: &str, schema: &Schema, xla_flags: &str) -> Vec<String> {
    let mut flags = split_flags(xla_flags).unwrap_or_default();
    flags.retain(|flag| match describe_flag(schema, flag) {
        FlagEffect::Sets(fields) => fields.contains(&field),
        _ => false,
    });
    flags
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Unpredictable> {
    Err(Unpredictable(reason.into()))
}
