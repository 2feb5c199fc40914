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

pub const FORMAT: JsonFormat = JsonFormat {
    name: "list of Catalyst lookups",
    known_keys: &["catalyst"],
    matches: |value| value["framework"] == FRAMEWORK,
    read: |value| Ok(Rc::new(Recording::new(json::parse(value)?)?)),
};

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    versions: BTreeMap<String, String>,
    events: Vec<Event>,
}

pub struct Recording {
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
    fn new(
        Document {
            versions,
            mut events,
        }: Document,
    ) -> Result<Self, String> {
        let version = versions.get(FRAMEWORK).map(|text| text.parse()).transpose();
        let version = version.map_err(|fault| json::fault_at("versions.catalyst", fault))?;
        if events.is_empty() {
            return Err(json::fault_at(
                "events",
                "there are none; nothing was lowered",
            ));
        }
        let mut places = HashMap::new();
        for (place, event) in events.iter_mut().enumerate() {
            let fault =
                |field, fault: String| json::fault_at(&format!("events[{place}].{field}"), fault);
            for (field, link) in [
                ("parent", &mut event.parent),
                ("served_by", &mut event.served_by),
            ] {
                if let Some(seq) = link {
                    let missing = || {
                        fault(
                            field,
                            format!("no earlier event has seq {seq}; the list is cut"),
                        )
                    };
                    *seq = *places.get(seq).ok_or_else(missing)?;
                }
            }
            if event.key.is_none() && event.result != Answer::Bypass {
                return Err(fault("key", "a hit or a miss needs one".into()));
            }
            if places.insert(event.seq, place).is_some() {
                return Err(fault("seq", format!("{} is used twice", event.seq)));
            }
        }
        Ok(Self { version, events })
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
        write!(f, "{}", self.method)?;
        if let Some(step) = self.h {
            write!(f, ", h={step:e}")?;
        }
        write!(f, ", argnums={:?}", self.argnums)
    }
}
