//! One event as the lookup that the rest of whymiss sees.

use std::rc::Rc;

use whymiss_model::{Content, Detail, Diagnosis, Finding, Inspected, Program};
use whymiss_report::{Entry, Lookup, Outcome, Section, Source};

use crate::about::CATALYST;
use crate::causes::{diagnosis, lowering_key_changed};
use crate::key::{CALLABLE, EventLookup, Lowering, Part};
use crate::read::events::Answer;
use crate::view;

pub fn lookups(lowering: &Rc<Lowering>) -> impl Iterator<Item = Inspected> {
    (0..lowering.keys.len()).map(|place| {
        let detail = EventLookup {
            lowering: lowering.clone(),
            place,
        };
        Inspected {
            program: program(&detail),
            ..Inspected::new(&CATALYST, to_report(&detail), detail)
        }
    })
}

fn to_report(lookup: &EventLookup) -> Lookup {
    let (event, key, recording) = (lookup.event(), lookup.key(), &lookup.lowering.recording);
    let first = &lookup.lowering.keys[key.first];
    let entry = |(part, first): (&Part, &Part)| Entry {
        name: part.name.into(),
        digest: Some(part.label.clone()),
        cumulative: Some(first.so_far.clone()),
        source: Source::Recomputed,
        cumulative_source: Source::Recomputed,
        summary: Some(part.summary.clone()),
        note: (part.label != first.label).then(|| "The recorded key left this part out.".into()),
        ..Entry::default()
    };
    let inner = if recording.is_inner(event) {
        " (in its own module)"
    } else {
        ""
    };
    Lookup {
        release: recording.version.as_ref().map(ToString::to_string),
        module: Some(format!("{}{inner}", event.name)),
        key: key.label.clone(),
        key_source: key
            .label
            .as_ref()
            .map_or(Source::Unknown, |_| Source::Recomputed),
        outcome: match event.result {
            Answer::Hit => Outcome::Hit,
            Answer::Miss => Outcome::Miss,
            Answer::Bypass => Outcome::NotWritten,
        },
        entries: key.parts.iter().zip(&first.parts).map(entry).collect(),
        ..Lookup::default()
    }
}

fn program(lookup: &EventLookup) -> Program {
    let (event, digest) = (lookup.event(), &lookup.key().program);
    let notation = match event.jaxpr {
        Some(_) => "jaxpr",
        None => "digest of a jaxpr",
    };
    Program {
        cache: "",
        signature: None,
        digest: digest.clone(),
        outline: None,
        table: Some((lookup.lowering.number, event.table)),
        content: digest.clone().map(|digest| Content {
            notation,
            digest,
            entry: CALLABLE,
            is_conclusive: true,
        }),
    }
}

impl Detail for EventLookup {
    fn sections(&self, entry: &str, later: Option<&dyn Detail>) -> Vec<Section> {
        match later.and_then(|it| it.of()) {
            Some(later) => view::entries::between(self, later, entry),
            None => view::entries::of(self, entry),
        }
    }

    fn explain(&self, later: &dyn Detail, differing: &[String]) -> Vec<Finding> {
        later
            .of::<Self>()
            .map(|it| lowering_key_changed::detect([self.key(), it.key()], differing))
            .unwrap_or_default()
    }

    fn diagnose(&self, later: &dyn Detail) -> Option<Diagnosis> {
        diagnosis::of(self, later.of()?)
    }
}
