//! The list of lookups that a hook recorded during one lowering.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use whymiss_ingest::{JsonFormat, json};
use whymiss_model::{Artefact, words};
use whymiss_release::Version;

use crate::about::FRAMEWORK;
use crate::releases;

pub const FORMAT: JsonFormat = JsonFormat {
    name: "list of Catalyst lookups",
    known_keys: &["catalyst"],
    matches: |value| value["framework"] == FRAMEWORK,
    read: |value| Ok(Rc::new(json::parse::<Recording>(value)?.resolved()?)),
};

#[derive(Deserialize)]
pub struct Recording {
    #[serde(default)]
    versions: BTreeMap<String, String>,
    #[serde(skip)]
    pub version: Option<Version>,
    pub events: Vec<Event>,
}

/// Once read, `parent` and `served_by` are places in the list.
#[derive(Deserialize)]
pub struct Event {
    pub seq: usize,
    pub parent: Option<usize>,
    pub level: Level,
    pub table: u64,
    pub name: String,
    #[serde(rename = "type", default)]
    pub type_name: String,
    /// Numbers the Python objects in order of appearance.
    pub callable: u64,
    pub grad: Option<Grad>,
    #[serde(default)]
    pub pipeline: Vec<Pass>,
    /// Equal within one table for keys that Python found equal.
    pub key: Option<u64>,
    pub result: Answer,
    pub served_by: Option<usize>,
    pub in_types: Option<Vec<String>>,
    pub jaxpr: Option<String>,
    pub jaxpr_sha256: Option<String>,
    pub symbol: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Qnode,
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Hit,
    Miss,
    /// No lookup was made.
    Bypass,
}

#[derive(PartialEq, Deserialize)]
pub struct Grad {
    method: String,
    h: Option<f64>,
    #[serde(default)]
    argnums: Vec<i64>,
}

#[derive(Deserialize)]
pub struct Pass {
    pub name: String,
    #[serde(default)]
    options: Value,
    #[serde(default)]
    pub stage: String,
    pub object: Option<u64>,
}

impl Grad {
    pub fn values(&self) -> [[String; 2]; 3] {
        let step = self.h.map_or("none".into(), |it| it.to_string());
        [
            ["method".into(), self.method.clone()],
            ["step size (h)".into(), step],
            ["argnums".into(), format!("{:?}", self.argnums)],
        ]
    }
}

impl Artefact for Recording {
    fn description(&self) -> String {
        format!("Catalyst, {}", words::count(self.events.len(), "lookup"))
    }
}

impl Recording {
    /// With its version parsed, and its links turned into places.
    fn resolved(mut self) -> Result<Self, String> {
        let version = self.versions.get(FRAMEWORK).map(|text| text.parse());
        let located = |fault| json::fault_at("versions.catalyst", fault);
        self.version = version.transpose().map_err(located)?;
        let none = || json::fault_at("events", "there are none; nothing was lowered");
        self.events.first().ok_or_else(none)?;
        let mut places = HashMap::new();
        for (place, event) in self.events.iter_mut().enumerate() {
            let fault =
                |field, text: &str| json::fault_at(&format!("events[{place}].{field}"), text);
            let place_of = |field, link: Option<usize>| {
                let missing = |seq| format!("no earlier event has seq {seq}; the list is cut");
                let place = link.map(|seq| places.get(&seq).copied().ok_or(seq));
                place.transpose().map_err(|seq| fault(field, &missing(seq)))
            };
            event.parent = place_of("parent", event.parent)?;
            event.served_by = place_of("served_by", event.served_by)?;
            if event.key.is_none() && event.result != Answer::Bypass {
                return Err(fault("key", "a hit or a miss needs one"));
            }
            if places.insert(event.seq, place).is_some() {
                return Err(fault("seq", &format!("{} is used twice", event.seq)));
            }
        }
        Ok(self)
    }

    pub fn compares_passes_by_identity(&self) -> bool {
        matches!(&self.version, Some(it) if releases::compares_passes_by_identity(it))
    }

    /// A QNode that misses is looked up again in a new, empty table, where it always misses.
    pub fn is_inner(&self, event: &Event) -> bool {
        let parent = event.parent.map(|place| &self.events[place]);
        event.level == Level::Function
            && parent.is_some_and(|it| {
                it.level == Level::Qnode && it.callable == event.callable && it.table != event.table
            })
    }
}

impl Pass {
    pub fn options(&self) -> String {
        match &self.options {
            Value::Null => String::new(),
            Value::Object(options) if options.is_empty() => String::new(),
            options => options.to_string(),
        }
    }
}

impl fmt::Display for Grad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = self.h.map_or(String::new(), |it| format!(", h={it:e}"));
        write!(f, "{}{step}, argnums={:?}", self.method, self.argnums)
    }
}
