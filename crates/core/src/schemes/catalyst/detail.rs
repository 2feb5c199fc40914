//! One event as a lookup.

use std::rc::Rc;

use whymiss_report::{Entry, Finding, Lookup, Outcome, Row, Section, Source};

use super::events::{Answer, Event};
use super::key::{self, CALLABLE, GRAD, Key, Lowering, PIPELINE, Part};
use super::{COLLECTION_COMMAND, FRAMEWORK, jaxpr};
use crate::explain::causes::{FindingExt, catalyst as cause};
use crate::explain::line_diff::{self, Statement};
use crate::model::{Content, Detail, Diagnosis, Inspected, Work};

struct EventDetail {
    lowering: Rc<Lowering>,
    place: usize,
}

pub(super) fn lookups(lowering: &Rc<Lowering>) -> impl Iterator<Item = Inspected> {
    (0..lowering.keys.len()).map(|place| {
        let detail = EventDetail {
            lowering: lowering.clone(),
            place,
        };
        Inspected {
            lookup: detail.lookup(),
            findings: Vec::new(),
            detail: Rc::new(detail),
        }
    })
}

impl EventDetail {
    fn event(&self) -> &Event {
        &self.lowering.recording.events[self.place]
    }

    fn key(&self) -> &Key {
        &self.lowering.keys[self.place]
    }

    fn lookup(&self) -> Lookup {
        let (event, key, recording) = (self.event(), self.key(), &self.lowering.recording);
        let first = &self.lowering.keys[key.first];
        let entry = |(part, first): (&Part, &Part)| Entry {
            name: part.name.into(),
            digest: Some(part.label.clone()),
            cumulative: Some(first.so_far.clone()),
            source: Source::Captured,
            cumulative_source: Source::Captured,
            summary: Some(part.summary.clone()),
            note: (part.label != first.label)
                .then(|| "The recorded key left this part out.".into()),
            ..Entry::default()
        };
        let inner = if recording.is_inner(event) {
            " (in its own module)"
        } else {
            ""
        };
        Lookup {
            framework: FRAMEWORK.into(),
            release: recording.version.as_ref().map(ToString::to_string),
            module: Some(format!("{}{inner}", event.name)),
            key: key.label.clone(),
            key_source: key
                .label
                .as_ref()
                .map_or(Source::Unknown, |_| Source::Captured),
            outcome: match event.result {
                Answer::Hit => Outcome::Hit,
                Answer::Miss => Outcome::Miss,
                Answer::Bypass => Outcome::NotWritten,
            },
            entries: key.parts.iter().zip(&first.parts).map(entry).collect(),
            ..Lookup::default()
        }
    }

    fn facts(&self) -> Section {
        let (event, events) = (self.event(), &self.lowering.recording.events);
        let name = |place: usize| format!("lookup {} ({})", events[place].seq, events[place].name);
        let facts = [
            ("this is", Some(name(self.place))),
            ("table", Some(event.table.to_string())),
            ("inside", event.parent.map(name)),
            ("served by", event.served_by.map(name)),
            (
                "argument types",
                event.in_types.as_ref().map(|it| it.join(", ")),
            ),
            ("MLIR function", event.symbol.clone()),
        ];
        let rows = facts
            .into_iter()
            .filter_map(|(label, value)| Some(Row::new([label.into(), value?])));
        Section::table("Lookup", &["", ""], rows.collect()).with_note(
            "The callable is compared by identity. Argument types and captured values are not in the \
             key. Catalyst has no digests: those shown are labels, equal where the parts are.",
        )
    }

    fn passes(&self) -> Section {
        let rows = self.event().pipeline.iter().map(|pass| {
            let object = pass.object.map(|it| format!("#{it}")).unwrap_or_default();
            Row::new([
                pass.stage.clone(),
                pass.name.clone(),
                pass.options(),
                object,
            ])
        });
        let note = if self.lowering.compares_passes_by_identity() {
            "Up to 0.14, passes are compared by identity, and each call makes new ones."
        } else {
            "From 0.15, each stage's name and its passes' options are compared, but not the \
             passes' names."
        };
        Section::table(
            "Passes",
            &["stage", "pass", "options", "object"],
            rows.collect(),
        )
        .with_note(note)
    }

    /// The program that was offered with the lookup: its passes, then its jaxpr.
    fn statements(&self) -> Vec<Statement> {
        let event = self.event();
        let passes =
            (!event.pipeline.is_empty()).then(|| format!("passes: {}", key::passes(event)));
        let digest = event
            .jaxpr_sha256
            .as_ref()
            .filter(|_| event.jaxpr.is_none());
        let heading = passes
            .into_iter()
            .chain(digest.map(|it| format!("jaxpr with SHA-256 {it}")));
        heading
            .map(Statement::plain)
            .chain(event.jaxpr.iter().flat_map(|it| jaxpr::statements(it)))
            .collect()
    }

    fn is_under_grad(&self) -> bool {
        let events = &self.lowering.recording.events;
        let enclosing = std::iter::successors(self.event().parent, |&place| events[place].parent);
        enclosing
            .take(whymiss_limits::REGION_DEPTH.most as usize)
            .any(|place| events[place].grad.is_some())
    }

    fn why_collision(&self, later: &Self) -> (&'static str, &'static str) {
        let (old, new) = (self.event(), later.event());
        if old.grad != new.grad {
            (
                "The key was made without the grad context.",
                "Use Catalyst 0.11 or later, whose key has the grad context.",
            )
        } else if old.in_types != new.in_types {
            (
                "Argument shapes and types are not in the key.",
                "Build a separate QNode or function object for each argument shape.",
            )
        } else if self.key().passes != later.key().passes {
            (
                "The names of passes are not in the key.",
                "Apply each pipeline to a QNode object of its own.",
            )
        } else if self.is_under_grad() != later.is_under_grad() {
            (
                "The grad context marks only the function that is differentiated, not those that \
                 it calls.",
                "Differentiate the QNode directly, or give the differentiated function a QNode \
                 object of its own.",
            )
        } else {
            (
                "The callable was traced again with another result, as when a Python value that \
                 it captures changes.",
                "Pass the value as an argument, or build a new QNode or function object after it \
                 changes.",
            )
        }
    }

    fn why_repeated(&self, later: &Self) -> Option<(&'static str, &'static str)> {
        let mut parts = self.key().parts.iter().zip(&later.key().parts);
        let (part, _) = parts.find(|(old, new)| old.label != new.label)?;
        Some(match part.name {
            CALLABLE => (
                "Equal functions are separate objects.",
                "Build the QNode or function once, and call that object each time.",
            ),
            GRAD => (
                "The grad context did not change the jaxpr.",
                "Use one method, step size and argnums for a function where you can. The result \
                 is right either way.",
            ),
            _ => (
                "Equal passes are separate objects.",
                "Upgrade to Catalyst 0.15, which compares passes by their options. The result is \
                 right either way.",
            ),
        })
    }
}

impl Detail for EventDetail {
    fn sections(&self, entry: &str) -> Vec<Section> {
        match entry {
            PIPELINE => vec![self.passes()],
            GRAD => vec![Section::remark(
                GRAD,
                "The method, step size and argnums of the differentiation. Only the callable that \
                 is differentiated directly has them, not what it calls.",
            )],
            _ => {
                let rows = self
                    .statements()
                    .into_iter()
                    .map(|it| Row::new([it.text]))
                    .collect();
                vec![
                    self.facts(),
                    Section::listing("Program offered with the lookup", rows),
                ]
            }
        }
    }

    fn sections_against(&self, later: &Inspected, entry: &str) -> Vec<Section> {
        let mut sections = later.detail.sections(entry);
        if let Some(later) = later.detail_as::<Self>().filter(|_| entry == CALLABLE) {
            let rows = line_diff::rows(&self.statements(), &later.statements());
            if !rows.is_empty() {
                sections.insert(0, Section::listing("Changes", rows));
            }
        }
        sections
    }

    fn hashed_bytes(&self, _: &str) -> Option<Rc<Vec<u8>>> {
        None
    }

    fn explain(&self, a: &Inspected, b: &Inspected, differing: &[String]) -> Vec<Finding> {
        let changed = |name: &String| {
            let [old, new] = [a, b].map(|it| it.lookup.entry(name)?.summary.as_deref());
            let finding =
                cause::PART_CHANGED.finding(format!("The lookups differ in their {name}."));
            finding.change(name, old, new).entry(name)
        };
        differing.iter().map(changed).collect()
    }

    fn collection_command(&self) -> String {
        COLLECTION_COMMAND.into()
    }

    fn program(&self) -> Option<String> {
        self.key().program.clone()
    }

    fn work(&self) -> Work {
        let notation = if self.event().jaxpr.is_some() {
            "jaxpr"
        } else {
            "digest of a jaxpr"
        };
        Work {
            table: Some((self.lowering.number, self.event().table)),
            content: self.program().map(|digest| Content {
                notation,
                digest,
                entry: CALLABLE,
                is_conclusive: true,
            }),
        }
    }

    fn diagnose(&self, later: &Inspected) -> Option<Diagnosis> {
        let later = later.detail_as::<Self>()?;
        let (reason, advice) = if self.key().label == later.key().label {
            self.why_collision(later)
        } else {
            self.why_repeated(later)?
        };
        Some(Diagnosis { reason, advice })
    }
}
