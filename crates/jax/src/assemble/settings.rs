//! Adds pasted settings and XLA's dumps of options to an assembly whose launches are complete.

use whymiss_jax_key::settings;
use whymiss_jax_read::dumps::debug_options::DebugOptions;

use crate::causes::options;
use crate::causes::settings::{detect, setting_computed, settings_affect_caches};
use crate::prelude::*;
use crate::view;

pub fn add_dumps(dumps: &Dumps, assembly: &mut Assembly) {
    for placed in &dumps.0 {
        let dump = &placed.dump;
        let given = placed.release(&assembly.runs);
        let release = given.or_else(|| dump.release_by_names());
        let note = match release {
            Some(it) if given.is_some() => format!("As in JAX {it}."),
            Some(it) => format!("No release is given. The names fit JAX {it}, which is assumed."),
            None => "No release is given, so each is as in the last release that had it.".into(),
        };
        let mut options = dump.option_settings(release);
        options.retain(|it| is_worth_showing(it, dump));
        let findings = &mut assembly.findings;
        findings.extend(options.iter().flat_map(detect));
        findings.extend(setting_computed::detect(dump));
        findings.extend(settings_affect_caches::detect(&options));
        assembly.problems.extend_from_slice(&dump.problems);
        let title = match dumps.0.len() {
            1 => "Settings".into(),
            _ => format!("Settings in {}", placed.paths.join(", ")),
        };
        let sections = view::settings::of(dump, &options, note);
        if !sections.is_empty() {
            assembly.exhibit(&title, move || sections.clone());
        }
    }
}

/// Many `JAX_` variables, such as the coordinator's address, are no options and may be private.
fn is_worth_showing(setting: &OptionSetting, dump: &Dump) -> bool {
    match setting.is_variable {
        true => settings::exists(&setting.name) || setting.name.contains("cache"),
        false => !dump.is_printout() || setting.option.is_some() && !setting.is_default(),
    }
}

/// Beside other lookups the dumps are only shown. Alone, each is a lookup, so two can be compared.
pub fn add_debug_options(artefacts: &Artefacts, assembly: &mut Assembly) {
    let mut files: Vec<_> = artefacts.of::<DebugOptions>().collect();
    // Other files of XLA's dump repeat the options.
    let is_named = |file: &Located<_>| file.path.ends_with(".debug_options");
    if files.iter().any(is_named) {
        files.retain(is_named);
    }
    let Some(first) = files.first() else { return };
    if assembly.runs.is_empty() {
        let lookups = files.iter().map(inspect).collect();
        assembly.runs = vec![Run::new(first.folder(), RunKind::Store, lookups)];
    }
    assembly.exhibit("XLA's debug options", move || {
        // The modules of one run mostly have the same options.
        let distinct = files.chunk_by(|a, b| a.artefact == b.artefact);
        let names = |alike: &[_]| words::list(alike.iter().map(Located::file_name), 2);
        Vec::from_iter(distinct.map(|alike| view::options::of_dump(&alike[0], &names(alike))))
    });
}

struct Dumped(std::rc::Rc<DebugOptions>);

impl Detail for Dumped {
    fn sections(&self, _: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        vec![match later.and_then(|it| it.of::<Self>()) {
            Some(later) => view::options::changes_table(&self.0.changes(&later.0)),
            None => view::options::of_dump(&self.0, "Not at their defaults"),
        }]
    }

    fn explain(&self, later: &dyn Detail, _: &[String]) -> Vec<Finding> {
        let changes = later.of::<Self>().map(|it| self.0.changes(&it.0));
        options::of_any_release(changes.unwrap_or_default(), false)
    }
}

fn inspect(file: &Located<DebugOptions>) -> Inspected {
    // As in `module_0003.jit_step.debug_options`.
    let name = file.file_name().strip_suffix(".debug_options");
    let module = name.and_then(|name| name.strip_prefix("module_")?.split('.').nth(1));
    let summary = words::count(file.0.len(), "debug option");
    let note = "XLA dumps only a part of the options, so they give no digest.";
    let lookup = Lookup {
        module: module.map(str::to_owned),
        entries: vec![super::without_digest(entry::OPTIONS, summary, note)],
        ..Lookup::default()
    };
    Inspected::new(&JAX, lookup, Dumped(file.artefact.clone()))
}
