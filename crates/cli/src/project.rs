//! What a project declares under `[tool.whymiss]` in its `pyproject.toml`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;
use whymiss_model::CompileLimits;

#[derive(Deserialize)]
struct Project {
    tool: Option<Tools>,
}

#[derive(Deserialize)]
struct Tools {
    whymiss: Option<Settings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    max_compiles: Option<MaxCompiles>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a count, or counts by function such as { prefill = 3 }"
)]
enum MaxCompiles {
    Each(usize),
    ByName(BTreeMap<String, usize>),
}

/// From the nearest file that has the table, in this folder or above.
pub fn declared_limits() -> Result<CompileLimits> {
    let here = std::env::current_dir().unwrap_or_default();
    for path in here.ancestors().map(|it| it.join("pyproject.toml")) {
        let bytes = fs::read(&path).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        // A fault in a file that says nothing to whymiss is none of its business.
        if !text.contains("whymiss") {
            continue;
        }
        let project: Project = toml::from_str(&text).context(path.display().to_string())?;
        if let Some(settings) = project.tool.and_then(|it| it.whymiss) {
            let limit = |(name, most)| (Some(name).filter(|it| it != "*"), most);
            return Ok(CompileLimits(match settings.max_compiles {
                None => Vec::new(),
                Some(MaxCompiles::Each(most)) => vec![(None, most)],
                Some(MaxCompiles::ByName(all)) => all.into_iter().map(limit).collect(),
            }));
        }
    }
    Ok(CompileLimits::default())
}
