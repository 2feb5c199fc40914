//! The parts of a key. Catalyst compares tuples and has no digests, so these label the parts.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;
use sha2::{Digest, Sha256};
use whymiss_model::{Located, words};

use crate::read::events::{Event, Grad, Pass, Recording};
use crate::read::jaxpr;

pub const CALLABLE: &str = "callable";
pub const GRAD: &str = "grad context";
pub const PIPELINE: &str = "pipeline";

/// A summary is quoted in every finding that its lookup takes part in.
const MAX_SUMMARY_LENGTH: usize = 1000;

/// A recording, with what follows for each of its events.
pub struct Lowering {
    pub number: usize,
    pub recording: Located<Recording>,
    /// Fewer than the events, if the run is over its limit.
    pub keys: Vec<Key>,
}

pub struct Key {
    pub parts: [Part; 3],
    /// Equal within a table exactly where the recorded keys are. `None` if no lookup was made.
    pub label: Option<String>,
    /// The place of the first event with this key in its table.
    pub first: usize,
    /// Equal for events whose passes have the same names and options.
    pub passes: String,
    /// Equal for events with the same jaxpr and the same passes.
    pub program: Option<String>,
}

pub struct Part {
    pub name: &'static str,
    pub summary: String,
    pub label: String,
    /// The label of the tuple up to here.
    pub so_far: String,
}

/// One event of a lowering.
pub struct EventLookup {
    pub lowering: Rc<Lowering>,
    pub place: usize,
}

impl EventLookup {
    pub fn event(&self) -> &Event {
        &self.lowering.recording.events[self.place]
    }

    pub fn key(&self) -> &Key {
        &self.lowering.keys[self.place]
    }
}

impl Lowering {
    pub fn new(number: usize, recording: Located<Recording>, event_count: usize) -> Self {
        let mut keys: Vec<Key> = Vec::new();
        let mut firsts = HashMap::new();
        let mut taken = HashSet::new();
        for (place, event) in recording.events[..event_count].iter().enumerate() {
            let parts = parts(event, recording.compares_passes_by_identity());
            let first_with = |key| *firsts.entry((event.table, key)).or_insert(place);
            let first = event.key.map_or(place, first_with);
            let whole = &parts[2].so_far;
            let new_label = |key| match taken.insert((event.table, whole.clone())) {
                true => whole.clone(),
                false => label(&format!("{whole} {key}")),
            };
            let passes = label(&passes(event));
            let text = event.jaxpr.as_deref().map(jaxpr::portable);
            let text = text.or_else(|| event.jaxpr_sha256.clone());
            keys.push(Key {
                label: match keys.get(first) {
                    Some(known) => known.label.clone(),
                    None => event.key.map(new_label),
                },
                parts,
                first,
                program: text.map(|text| label(&format!("{passes}\n{text}"))),
                passes,
            });
        }
        Self {
            number,
            recording,
            keys,
        }
    }
}

/// The passes by name and options: what they do, whichever objects they are.
pub fn passes(event: &Event) -> String {
    let shown = |pass: &Pass| pass.name.clone() + &pass.options();
    event.pipeline.iter().map(shown).join(", ")
}

fn parts(event: &Event, by_identity: bool) -> [Part; 3] {
    let callable = format!("{} ({} #{})", event.name, event.type_name, event.callable);
    let grad = event.grad.as_ref().map_or("none".into(), Grad::to_string);
    let forms = |pass: &Pass| match (pass.object.filter(|_| by_identity), pass.options()) {
        (Some(object), _) => (format!("{} #{object}", pass.name), object.to_string()),
        (None, options) => (pass.name.clone() + &options, pass.stage.clone() + &options),
    };
    let (shown, compared): (Vec<_>, Vec<_>) = event.pipeline.iter().map(forms).unzip();
    let shown = match shown.is_empty() {
        true => "none".into(),
        false => shown.join(", "),
    };
    let part = |name, summary: &str, compared: &str| {
        let label = label(&format!("{name} {compared}"));
        Part {
            name,
            summary: words::shorten(summary, MAX_SUMMARY_LENGTH),
            so_far: label.clone(),
            label,
        }
    };
    let mut parts = [
        part(CALLABLE, &callable, &callable),
        part(GRAD, &grad, &grad),
        part(PIPELINE, &shown, &format!("{compared:?}")),
    ];
    for at in 1..parts.len() {
        parts[at].so_far = label(&format!("{} {}", parts[at - 1].so_far, parts[at].label));
    }
    parts
}

fn label(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}
