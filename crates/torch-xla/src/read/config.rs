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
        let document: Document = json::parse(value)?;
        let version = document.torch_xla_version.map(|text| text.parse());
        let version = version.transpose();
        Ok(Rc::new(Config {
            version: version.map_err(|fault| json::fault_at("torch_xla_version", fault))?,
            revisions: document.git_revs.unwrap_or_default(),
            env: document.env.map(Rc::new),
            computations: document.computations.unwrap_or_default(),
        }))
    },
};

#[derive(Deserialize)]
struct Document {
    torch_xla_version: Option<String>,
    git_revs: Option<Revisions>,
    env: Option<BTreeMap<String, String>>,
    computations: Option<BTreeMap<String, String>>,
}

pub struct Config {
    pub version: Option<Version>,
    pub revisions: Revisions,
    pub env: Option<Rc<BTreeMap<String, String>>>,
    /// From a proto's file name to the name that the computation was given.
    pub computations: BTreeMap<String, String>,
}

impl Artefact for Config {
    fn description(&self) -> String {
        match &self.version {
            Some(version) => format!("PyTorch/XLA {version} config"),
            None => "PyTorch/XLA config".into(),
        }
    }
}
