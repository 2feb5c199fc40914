//! Why each flag is in or out of the key, by each of its three routes: as text, as a field of the
//! compile options, and through what it does to the devices.

use whymiss_model::words;
use whymiss_report::Flag;
use whymiss_xla_proto::{FlagEffect, describe_flag};

use crate::flags::{GivenFlag, Origin};
use crate::names::HOST_DEVICE_COUNT;
use crate::options;
use crate::parts::{Parts, value};
use crate::rules::{self, Rule};

/// The flags, then the compiler options of this one compile.
pub fn explain(parts: &Parts) -> Vec<Flag> {
    let given = value(&parts.flags).map_or(&[][..], Vec::as_slice);
    let previous = [None].into_iter().chain(given.iter().map(Some));
    let flags = given.iter().zip(previous).map(|(flag, previous)| {
        let included = flag.is_hashed(parts.rules);
        let (reason, warning) = match included {
            _ if !flag.is_read(parts.rules) => unread(parts),
            true => hashed(flag, previous, parts),
            false => excluded(flag, parts),
        };
        Flag {
            flag: flag.text.clone(),
            origin: flag.origin.to_string(),
            included,
            reason,
            warning,
        }
    });
    let overrides = value(&parts.options).map_or_else(Vec::new, |it| it.overrides());
    let option = |(name, value): &(String, String)| compiler_option(name, value, parts);
    flags.chain(overrides.iter().map(option)).collect()
}

/// What a flag or field that some release leaves out is for, as a phrase that starts with a verb.
pub fn purpose(name: &str) -> Option<&'static str> {
    Some(match name.trim_start_matches('-').strip_prefix("xla_")? {
        "dump_to" => "only says where dumps go",
        "dump_compress_protos" => "only compresses dumps",
        "dump_module_metadata" => "only adds a record of the passes to dumps",
        "dump_max_hlo_modules" => "only caps how many modules are dumped",
        "dump_include_timestamp" => "only puts the time in the names of dumps",
        "dump_hlo_pass_re" => "only chooses the passes to dump",
        "dump_hlo_module_re" => "only chooses the modules to dump",
        "dump_hlo_pipeline_re" => "only chooses the pipelines to dump",
        "dump_hlo_snapshots" => "only dumps the inputs and outputs of each execution",
        "dump_fusion_visualization" => "only dumps pictures of fusion decisions",
        "dump_disable_metadata" => "only leaves metadata out of dumps",
        "force_host_platform_device_count" => "sets the number of CPU devices",
        "gpu_cuda_data_dir" => "only says where CUDA is installed",
        "gpu_experimental_autotune_cache_mode" => {
            "only says whether autotuning results are read or written"
        }
        "gpu_per_fusion_autotune_cache_dir" => "only says where autotuning results are kept",
        "tpu_compiler_variant" => "selects the variant of the TPU compiler",
        name if name.starts_with("dump_hlo_as_") => "only chooses the format of dumps",
        name if name.starts_with("tpu_sdc_checker_") => {
            "only controls how the TPU's check for silent data corruption reports"
        }
        _ => return None,
    })
}

/// The debug options that XLA sets when it reads this flag. It reads only `XLA_FLAGS`.
pub fn fields_set_by(flag: &GivenFlag, parts: &Parts) -> Vec<&'static str> {
    match (&flag.origin, describe_flag(&parts.schema, flag.name())) {
        (Origin::XlaFlags | Origin::Log, FlagEffect::Sets(fields)) => fields,
        _ => Vec::new(),
    }
}

/// The fields through which an excluded flag reaches the key all the same.
pub fn leaked_fields(flag: &GivenFlag, parts: &Parts) -> Vec<&'static str> {
    if parts.original_form || !parts.rules.excludes(flag.name()) {
        return Vec::new();
    }
    let mut fields = fields_set_by(flag, parts);
    fields.retain(|field| !parts.rules.clears(field));
    fields
}

type Explanation = (String, Option<String>);

fn unread(parts: &Parts) -> Explanation {
    let since = Rule::ReadsLibtpuArgs.since().unwrap_or(parts.rules.release);
    (
        format!("Not hashed: JAX reads LIBTPU_INIT_ARGS for the key only from {since}."),
        Some("libtpu still obeys it, so changing it can give a stale hit.".into()),
    )
}

fn excluded(flag: &GivenFlag, parts: &Parts) -> Explanation {
    let (name, oldest) = (flag.plain_name(), rules::published()[0]);
    let purpose = purpose(&name).unwrap_or("is on JAX's list of flags to leave out");
    let mut reason = match rules::excluded_since(&name) {
        Some(first) if first > oldest => format!("It {purpose}; excluded since {first}"),
        _ => format!("It {purpose}; excluded since {oldest} or earlier"),
    };
    let leaked = words::list(leaked_fields(flag, parts), 3);
    if !leaked.is_empty() {
        let release = parts.release_name();
        let warning = format!(
            "It still changes the key: XLA copies it into the compile options, and {release} does \
             not clear {leaked} there. Only its default value is harmless."
        );
        return (reason + ".", Some(warning));
    }
    if !parts.original_form && !fields_set_by(flag, parts).is_empty() {
        reason += ", and cleared from the compile options";
    }
    let has_description = value(&parts.topology).is_none_or(|topology| topology.has_description);
    let hashes_devices = has_description && !parts.original_form && parts.may_be_on_cpu();
    let warning =
        "On CPU it still changes the key: every device is in the hashed topology, used or not.";
    let warning = (flag.name() == HOST_DEVICE_COUNT && hashes_devices).then(|| warning.into());
    (reason + ".", warning)
}

fn hashed(flag: &GivenFlag, previous: Option<&GivenFlag>, parts: &Parts) -> Explanation {
    let release = parts.release_name();
    if !flag.origin.is_argument() && !flag.text.starts_with('-') {
        return stray_word(previous.filter(|it| it.origin == flag.origin), parts);
    }
    let reason = match &flag.origin {
        Origin::Argv => "Hashed as text, like every command-line argument that starts with --xla, \
                         even if only the program itself reads it."
            .into(),
        Origin::AddedPrefix(prefix) => {
            format!("Hashed as text, since the program added the prefix {prefix} to the key.")
        }
        Origin::LibtpuInitArgs => format!(
            "Hashed as text on every platform, since {release} does not exclude it. Only libtpu \
             reads it, so it sets no compile option."
        ),
        Origin::XlaFlags | Origin::Log => {
            let route = second_route(flag, parts);
            format!("Hashed as text, since {release} does not exclude it.{route}")
        }
    };
    let warning = match (purpose(flag.name()), rules::excluded_since(flag.name())) {
        (Some(purpose), Some(first)) => {
            Some(format!("It {purpose}, but is excluded only from {first}."))
        }
        _ if flag.name().starts_with("--xla_dump_") => Some(
            "It is about dumps, but no release excludes it, so turning it on misses the cache."
                .into(),
        ),
        _ => None,
    };
    (reason, warning)
}

fn second_route(flag: &GivenFlag, parts: &Parts) -> String {
    let jaxlib = parts.jaxlib_release();
    match describe_flag(&parts.schema, flag.name()) {
        FlagEffect::Sets(fields) if !parts.original_form => {
            let is_logged = flag.origin == Origin::Log;
            let route = if is_logged { "From XLA_FLAGS it" } else { "It" };
            let fields = words::list(fields, 3);
            format!(" {route} also sets {fields} in the compile options.")
        }
        FlagEffect::Ignored => format!(" In jaxlib {jaxlib} it sets no compile option."),
        FlagEffect::NoSuchFlag if flag.origin == Origin::XlaFlags => format!(
            " jaxlib {jaxlib} has no such flag, and XLA aborts on one that it does not know."
        ),
        _ => String::new(),
    }
}

fn stray_word(previous: Option<&GivenFlag>, parts: &Parts) -> Explanation {
    let reason = "Hashed as text: JAX splits the variable at white space, whatever the quotes, and \
                  takes each piece for a flag.";
    let warning = match previous {
        Some(flag) if !flag.is_hashed(parts.rules) => Some(format!(
            "It seems to belong to {}, which is excluded. Write that flag's value after = and \
             without spaces.",
            flag.name()
        )),
        Some(_) => None,
        None => Some(
            "XLA takes a value that does not start with a dash for the name of a file of flags. \
             The file's text is not hashed."
                .into(),
        ),
    };
    (reason.into(), warning)
}

fn compiler_option(name: &str, value: &str, parts: &Parts) -> Flag {
    let dropped = options::drops_override(name, parts);
    let reason = match purpose(name) {
        Some(purpose) if dropped => {
            format!("It {purpose}, and is dropped from the compile options before hashing.")
        }
        _ => "Hashed inside compile_options, with the other options of this one compile.".into(),
    };
    let excluded = rules::excluded_since(&format!("--{name}")).filter(|_| !dropped);
    let first = excluded.zip(Rule::DropsExcludedOverrides.since());
    let first = first.map(|(excluded, dropping)| excluded.max(dropping));
    let warning = first.map(|it| format!("As a compiler option it is left out only from {it}."));
    Flag {
        flag: format!("{name}={value}"),
        origin: "compiler option".into(),
        included: !dropped,
        reason,
        warning,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    #[test]
    fn every_excluded_flag_and_cleared_field_has_a_purpose() {
        for rules in Rules::all() {
            for name in rules.excluded_flags().chain(rules.cleared_fields()) {
                assert!(purpose(name).is_some(), "{name}");
            }
        }
    }
}
