//! What in a key will miss, or hit wrongly, next time.

use whymiss_jax_program::{PointerKind, Pointers};
use whymiss_report::Finding;

use super::super::options::CACHE_PATHS;
use super::super::parts::{REMOVE_PARTITIONER, value};
use super::super::rules::Rule;
use super::super::{Parts, entry, flags};
use crate::explain::causes::{FindingExt, jax_environment, jax_flags, jax_options, jax_program};
use crate::words;

pub(crate) fn forecasts(parts: &Parts) -> Vec<Finding> {
    let checks = [
        callback,
        partitioner,
        locations,
        cache_path,
        leaking_flags,
        unhashed_backend,
        random_key,
    ];
    checks.iter().filter_map(|check| check(parts)).collect()
}

fn callback(parts: &Parts) -> Option<Finding> {
    let mut pointers = parts.facts()?.pointers.iter();
    let pointer = pointers.find(|it| it.kind == PointerKind::Callback && it.address.is_some())?;
    let summary =
        "The program holds a host callback's address, so the next process will have another key.";
    let finding = jax_program::POINTER_IN_KEY
        .finding(summary)
        .entry(entry::COMPUTATION);
    let finding = finding
        .value("custom call", &pointer.target)
        .at(pointer.at.as_deref());
    (parts.reading.recipe.pointers != Pointers::AllRemoved).then_some(finding)
}

fn partitioner(parts: &Parts) -> Option<Finding> {
    let mut pointers = parts.facts()?.pointers.iter();
    let pointer = pointers.find(|it| it.kind == PointerKind::Partitioner)?;
    let finding = if parts.reading.recipe.pointers == Pointers::Kept {
        let summary = "The program holds a custom partitioner's address, so the next process will \
                       have another key.";
        let finding = jax_program::POINTER_IN_KEY.finding(summary);
        finding.advice(jax_program::PARTITIONER_POINTER_CHANGED.fix)
    } else {
        jax_program::PARTITIONER_NOT_IN_KEY.finding(format!(
            "{REMOVE_PARTITIONER} keeps the custom partitioner out of the key, so an edit to it \
             gets a stale hit."
        ))
    };
    let finding = finding.entry(entry::COMPUTATION);
    Some(
        finding
            .value("custom call", &pointer.target)
            .at(pointer.at.as_deref()),
    )
}

fn locations(parts: &Parts) -> Option<Finding> {
    let finding = if parts.reading.recipe.keep_locations {
        jax_program::LOCATIONS_IN_KEY.finding(
            "Source locations are hashed, so a moved line or another checkout path will miss.",
        )
    } else if parts.facts()?.kernels > 0 && !parts.rules.has(Rule::StripsMosaic) {
        jax_program::LOCATIONS_IN_KEY
            .finding(
                "A Mosaic kernel's source locations are hashed, so a moved line or another \
                 checkout path will miss.",
            )
            .advice(format!(
                "Upgrade to {} or later, which strips them.",
                Rule::StripsMosaic.since()?
            ))
    } else {
        return None;
    };
    Some(finding.entry(entry::COMPUTATION))
}

fn cache_path(parts: &Parts) -> Option<Finding> {
    let options = value(&parts.options).filter(|_| parts.version.is_some())?;
    let hashed = CACHE_PATHS
        .into_iter()
        .filter(|field| !parts.rules.clears(field));
    let mut paths = hashed.map(|field| (field, options.bytes(&parts.schema, field)));
    let (field, path) = paths.find(|(_, path)| !path.is_empty())?;
    let summary = "The cache directory's path is part of the key, so the same entries under \
                   another path will miss.";
    let finding = jax_options::CACHE_PATH_IN_KEY
        .finding(summary)
        .entry(entry::OPTIONS);
    Some(finding.value(field, String::from_utf8_lossy(path)))
}

fn leaking_flags(parts: &Parts) -> Option<Finding> {
    let given = value(&parts.flags)?.iter();
    let leaking = given.filter(|flag| !flags::leaked_fields(flag, parts).is_empty());
    let names = words::list(leaking.map(|flag| flag.name()), 3);
    let summary = format!(
        "JAX excludes {names} from the flags, but it reaches the key through the compile options."
    );
    (!names.is_empty()).then(|| {
        jax_flags::EXCLUDED_FLAG_IN_KEY
            .finding(summary)
            .entry(entry::FLAGS)
    })
}

fn unhashed_backend(parts: &Parts) -> Option<Finding> {
    let entries = parts.rules.entries(parts.original_form);
    let is_hashed =
        entries.contains(&entry::BACKEND_VERSION) || entries.contains(&entry::THE_BACKEND);
    let summary = format!(
        "{} does not hash libtpu's version, so an upgrade of libtpu alone gets stale hits.",
        parts.release_name()
    );
    (parts.platform()? == "tpu" && !is_hashed)
        .then(|| jax_environment::BACKEND_NOT_IN_KEY.finding(summary))
}

fn random_key(parts: &Parts) -> Option<Finding> {
    let summary =
        "On GPU this release hashes uninitialised memory, so the key may change from run to run.";
    (parts.platform()? == "gpu" && parts.rules.has(Rule::ScramblesGpuAssignment)).then(|| {
        jax_options::KEY_IS_RANDOM
            .finding(summary)
            .entry(entry::OPTIONS)
    })
}
