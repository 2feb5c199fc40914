//! `config.json`: the release and the variables after the import.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use whymiss_ingest::{JsonFormat, json};
use whymiss_model::Artefact;
use whymiss_release::Version;

use crate::about::FRAMEWORK;
use crate::releases::Revisions;

pub const FORMAT: JsonFormat = JsonFormat {
    name: "PyTorch/XLA config",
    known_keys: &["torch_xla_version", "torch_xla"],
    matches: |value| value["framework"] == FRAMEWORK,
    read: |value| {
        let mut config: Config = json::parse(value)?;
        let version = config.torch_xla_version.as_deref().map(str::parse);
        let located = |fault| json::fault_at("torch_xla_version", fault);
        config.version = version.transpose().map_err(located)?;
        Ok(Rc::new(config))
    },
};

#[derive(Default, Deserialize)]
pub struct Config {
    torch_xla_version: Option<String>,
    #[serde(skip)]
    pub version: Option<Version>,
    pub git_revs: Option<Revisions>,
    pub env: Option<Rc<BTreeMap<String, String>>>,
    /// From a proto's file name to the name that the computation was given.
    pub computations: Option<BTreeMap<String, String>>,
}

impl Artefact for Config {
    fn description(&self) -> String {
        match &self.version {
            Some(version) => format!("PyTorch/XLA {version} config"),
            None => "PyTorch/XLA config".into(),
        }
    }
}
