//! One event as the lookup that the rest of whymiss sees.

use std::rc::Rc;

use whymiss_model::{Content, Detail, Diagnosis, Finding, Inspected, Program};
use whymiss_report::{Entry, Lookup, Outcome, Section, Source};

use crate::about::CATALYST;
use crate::causes::{diagnosis, lowering_key_changed};
use crate::key::{CALLABLE, EventLookup, Lowering, Part};
use crate::read::events::Answer;
use crate::view;

pub fn lookup(lowering: &Rc<Lowering>, place: usize) -> Inspected {
    let (recording, key) = (&lowering.recording, &lowering.keys[place]);
    let (event, first) = (&recording.events[place], &lowering.keys[key.first]);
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
    let lookup = Lookup {
        release: recording.version.as_ref().map(ToString::to_string),
        module: Some(match recording.is_inner(event) {
            true => format!("{} (in its own module)", event.name),
            false => event.name.clone(),
        }),
        key: key.label.clone(),
        key_source: event.key.map_or(Source::Unknown, |_| Source::Recomputed),
        outcome: match event.result {
            Answer::Hit => Outcome::Hit,
            Answer::Miss => Outcome::Miss,
            Answer::Bypass => Outcome::NotWritten,
        },
        entries: key.parts.iter().zip(&first.parts).map(entry).collect(),
        ..Lookup::default()
    };
    let program = Program {
        digest: key.program.clone(),
        table: Some((lowering.number, event.table)),
        content: key.program.clone().map(|digest| Content {
            notation: match event.jaxpr {
                Some(_) => "jaxpr",
                None => "digest of a jaxpr",
            },
            digest,
            entry: CALLABLE,
            is_conclusive: true,
        }),
        ..Program::default()
    };
    let lowering = lowering.clone();
    Inspected {
        program,
        ..Inspected::new(&CATALYST, lookup, EventLookup { lowering, place })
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
        let keys = later.of::<Self>().map(|later| [self.key(), later.key()]);
        keys.map_or(Vec::new(), |it| lowering_key_changed::detect(it, differing))
    }

    fn diagnose(&self, later: &dyn Detail) -> Option<Diagnosis> {
        diagnosis::of(self, later.of()?)
    }
}
