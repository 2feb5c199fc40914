//! The bytes of each entry, made from the parts as `cache_key.py` makes them.

use itertools::Itertools;
use whymiss_model::words;
use whymiss_release::jax;
use whymiss_report::Source;

use crate::entry::{self, Content, KeyEntry, stripped};
use crate::files::record::Recorded;
use crate::files::topology::{Backend, Topology};
use crate::parts::{Part, Parts};
use crate::rules::{Rule, Rules};
use crate::{compression, flags, options};

/// An entry that has no name or note yet, or a sentence on why its bytes are not known.
type Made = Result<KeyEntry, String>;

pub fn of(parts: &Parts, record: &Recorded) -> Vec<KeyEntry> {
    let ingredient = |(index, &name): (usize, &&str)| {
        let made = match name == entry::COMPUTATION && index > 0 {
            true => Err("This release hashes it in another place.".into()),
            false => make(name, parts),
        };
        let note = match &made {
            Ok(made) => (made.source == Source::Assumed).then(|| assumption(name, parts)),
            Err(reason) => Some(reason.clone()),
        };
        KeyEntry {
            name: name.into(),
            note: note.map(Into::into),
            ..made.unwrap_or_default()
        }
    };
    // The release's entries, unless JAX recorded others, as a future release may.
    let (expected, recorded) = (parts.rules.entries(parts.original_form), record.names());
    let mut remaining = expected.iter();
    let is_subsequence = recorded.iter().all(|name| remaining.contains(name));
    let is_whole = record.is_whole() && recorded.first() == expected.first();
    let is_expected = is_subsequence && !is_whole;
    let names = if is_expected { expected } else { recorded };
    names.iter().enumerate().map(ingredient).collect()
}

fn made(content: impl Into<Content>, source: Source, summary: &str) -> Made {
    let content = content.into();
    Ok(KeyEntry {
        digest: Some(content.digest()),
        content: Some(content),
        source,
        summary: Some(words::shorten(&summary.split_whitespace().join(" "), 80).into()),
        ..KeyEntry::default()
    })
}

fn make(name: &str, parts: &Parts) -> Made {
    match name {
        entry::COMPUTATION => computation(parts),
        entry::JAXLIB_VERSION => {
            let version = parts.jaxlib.as_ref()?;
            made(
                Vec::from(version.as_str()),
                version.source,
                version.as_str(),
            )
        }
        entry::BACKEND_VERSION | entry::THE_BACKEND => {
            let backend = parts.backend.as_ref()?;
            let strings = backend_strings(backend, parts.rules)?;
            let source = under_rules(backend.source, parts);
            made(joined(&strings), source, &strings.join(", "))
        }
        entry::FLAGS => xla_flags(parts),
        entry::OPTIONS => compile_options(parts),
        entry::ACCELERATOR => accelerator(parts),
        entry::DEVICES => {
            let topology = parts.topology.as_ref()?;
            let bytes = joined(&kinds(topology)?);
            made(bytes, topology.source, &topology.summary())
        }
        entry::COMPRESSION => text(&parts.compression),
        entry::CUSTOM_HOOK => text(&parts.custom_hook),
        _ => Err("whymiss does not know what goes into this entry.".into()),
    }
}

/// Bytes that depend on the release are a guess while the release is.
fn under_rules(source: Source, parts: &Parts) -> Source {
    match parts.version {
        Some(_) => source,
        None => source.max(Source::Assumed),
    }
}

fn joined(strings: &[&str]) -> Vec<u8> {
    Vec::from_iter(strings.iter().flat_map(|text| stripped(text)).copied())
}

fn computation(parts: &Parts) -> Made {
    let module = parts.module.as_ref()?;
    let untrusted = "The bytecode failed the self-check, so its hashed form cannot be trusted";
    let hash = module.hash.clone();
    let (state, size) = hash.map_err(|fault| format!("{untrusted}: {fault}."))?;
    let mut summary = words::count(module.facts.operations, "operation");
    if parts.reading.recipe.keep_locations {
        summary += ", with locations";
    }
    made(Content::Hashed(state.into(), size), module.source, &summary)
}

pub fn backend_strings(backend: &Backend, rules: Rules) -> Result<Vec<&str>, String> {
    let mut strings = vec![backend.platform.as_str()];
    let version = backend.platform_version.as_deref();
    strings.push(version.ok_or("Needs platform_version in topology.json.")?);
    if rules.has(Rule::HashesRuntimeType) {
        let runtime = backend.runtime_type.as_deref();
        strings.push(runtime.ok_or("Needs runtime_type in topology.json.")?);
    }
    Ok(strings)
}

fn xla_flags(parts: &Parts) -> Made {
    let given = parts.flags.as_ref()?;
    let bytes_under =
        |rules: Rules| flags::to_bytes(&flags::hashed(given, rules), rules.has(Rule::GroupsFlags));
    let bytes = bytes_under(parts.rules);
    let source = match parts.version.is_some() || Rules::all().map(bytes_under).all_equal() {
        true => given.source,
        false => under_rules(given.source, parts),
    };
    let summary = match (given.len(), flags::hashed(given, parts.rules).len()) {
        (0, _) => "none".into(),
        (all, hashed) => format!("{hashed} in, {} out", all - hashed),
    };
    made(bytes, source, &summary)
}

fn compile_options(parts: &Parts) -> Made {
    let given = parts.options.as_ref()?;
    if parts.version.is_none() {
        return Err("Needs config.json: the release decides which fields are cleared.".into());
    }
    let assignment = given.device_assignment();
    let depends_on_platform = parts.platform().is_none()
        && parts.rules.has(Rule::ReplacesGpuAssignment)
        && assignment.as_ref().is_some_and(|it| *it != it.renumbered());
    let source = match depends_on_platform {
        true => Source::Assumed,
        false => given.source,
    };
    let mut summary = Vec::from_iter(assignment.map(|it| it.to_string()));
    if let overrides @ 1.. = given.overrides().len() {
        summary.push(words::count(overrides, "compiler option"));
    }
    let bytes = options::hashed_bytes(given, parts)?;
    made(bytes, source, &summary.join(", "))
}

fn accelerator(parts: &Parts) -> Made {
    let topology = parts.topology.as_ref()?;
    let (rules, jaxlib) = (parts.rules, parts.jaxlib_release());
    let bytes = if !topology.has_description {
        if !rules.has(Rule::FallsBackOnKinds) {
            return Err("This release makes no key for a back end without a description.".into());
        }
        let mut strings = kinds(topology)?;
        if rules.has(Rule::FallbackHasBackend) {
            strings.extend(backend_strings(&topology.backend, rules)?);
        }
        joined(&strings)
    } else if parts.version.is_none() && topology.fingerprint.is_none() {
        let needs = "Needs config.json: the release decides how the topology is hashed.";
        topology.serialized.clone().ok_or(needs)?
    } else if rules.has(Rule::HashesFingerprint) && jax::TOPOLOGY_FINGERPRINT.contains(jaxlib) {
        let needs = "Needs fingerprint in topology.json, or a CPU written out.";
        Vec::from(topology.fingerprint_by(jaxlib).ok_or(needs)?.to_be_bytes())
    } else {
        let needs = "Needs serialized in topology.json, or a CPU written out.";
        topology.serialized_by(jaxlib).ok_or(needs)?
    };
    let source = under_rules(topology.source, parts);
    made(bytes, source, &topology.summary())
}

fn kinds(topology: &Topology) -> Result<Vec<&str>, String> {
    let kinds: Vec<&str> = topology.devices.iter().map(|it| it.kind.as_str()).collect();
    if kinds.is_empty() || kinds.contains(&"") {
        return Err("Needs devices, each with its kind, in topology.json.".into());
    }
    Ok(kinds)
}

fn text(part: &Part<String>) -> Made {
    let text = part.as_ref()?;
    let bytes = stripped(text).to_vec();
    let summary = if bytes.is_empty() { "empty" } else { text };
    made(bytes, text.source, summary)
}

fn assumption(name: &str, parts: &Parts) -> String {
    let (config, release) = (&parts.config, parts.rules.release);
    let has_real_options = matches!(&parts.options, Ok(it) if it.source != Source::Assumed);
    String::from(match name {
        entry::COMPRESSION => match compression::decided_by_python(config, parts.rules) {
            Some(_) => "Assumes that this Python was built with zstd.",
            None => "Assumes that the zstandard package is not installed.",
        },
        entry::CUSTOM_HOOK => "Assumes that no custom hook is set.",
        entry::JAXLIB_VERSION => "Assumes that jaxlib has the version of jax.",
        entry::FLAGS if let Some(assumption) = config.flags_assumption => assumption,
        entry::FLAGS if config.env.is_none() => "Assumes that no variable holds flags.",
        entry::OPTIONS if has_real_options && parts.backend.is_err() => {
            "Assumes a platform on which the devices are not renumbered."
        }
        entry::OPTIONS => {
            "Built from the release's defaults, the flags, the config and the module."
        }
        _ => return format!("Assumes the rules and defaults of JAX {release}."),
    })
}
