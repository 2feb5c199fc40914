//! A cause with its evidence, and how a detector builds one.

use whymiss_report::{
    self as report, CompileId, Evidence, EvidenceKind, LookupId, Scope, Severity,
};

use crate::words::shorten;
use crate::{Cause, Compile, Remedy};

/// A finding names the cause; the long form of a value is in the entry's sections.
const MAX_VALUE_LENGTH: usize = 200;
const MAX_SUMMARY_LENGTH: usize = 400;

/// Becomes a [`report::Finding`], which documents the fields.
#[derive(Clone)]
pub struct Finding {
    pub cause: &'static Cause,
    pub severity: Severity,
    pub scope: Scope,
    pub summary: String,
    pub remedy: Remedy,
    /// Left `None`, it becomes the time that the compiler took for `compiles`.
    pub seconds: Option<f64>,
    pub next_launch_seconds: Option<f64>,
    pub evidence: Vec<Evidence>,
    pub consequences: Vec<String>,
    pub command: Option<String>,
    pub entry: Option<String>,
    pub functions: Vec<String>,
    pub lookups: Vec<LookupId>,
    /// Those of `lookups` are added to these.
    pub compiles: Vec<CompileId>,
    pub sides: Option<Box<[String; 2]>>,
    pub is_in_headline: bool,
}

macro_rules! evidence_methods {
    ($($kind:ident $method:ident),*) => {
        impl Finding {
            $(#[doc = concat!("Adds evidence of the kind [`EvidenceKind::", stringify!($kind), "`].")]
            pub fn $method(self, label: &str, values: impl Values) -> Self {
                self.with(EvidenceKind::$kind, label, values)
            })*
        }
    };
}

evidence_methods!(
    Setting setting, Field field, Program program, Version version, Place place, Key key,
    Message message, Fact fact, Subject subject
);

impl Cause {
    pub fn finding(&'static self, summary: impl AsRef<str>) -> Finding {
        Finding {
            cause: self,
            severity: self.severity,
            summary: shorten(summary.as_ref(), MAX_SUMMARY_LENGTH),
            scope: self.scope,
            remedy: self.remedy(),
            compiles: Vec::new(),
            seconds: None,
            next_launch_seconds: None,
            evidence: Vec::new(),
            consequences: Vec::new(),
            command: None,
            entry: None,
            functions: Vec::new(),
            lookups: Vec::new(),
            sides: None,
            is_in_headline: false,
        }
    }
}

impl Finding {
    pub fn with(mut self, kind: EvidenceKind, label: &str, values: impl Values) -> Self {
        let mut shown = values.into_evidence();
        (shown.label, shown.kind) = (short(label), Some(kind));
        // Each of thousands of lookups keeps its findings, so spare capacity adds up.
        self.evidence.reserve_exact(1);
        self.evidence.push(shown);
        self
    }

    /// Gives the last piece of evidence its place in the user's source.
    pub fn at(mut self, place: Option<&str>) -> Self {
        if let Some(last) = self.evidence.last_mut() {
            last.at = place.map(short);
        }
        self
    }

    /// Adds the user's line, if it is known.
    pub fn called_at(self, compile: &Compile) -> Self {
        let places = compile.called_at.iter();
        places.fold(self, |all, it| all.place("called at", &**it))
    }

    /// Replaces the cause's fix with one that fits this case.
    pub fn advice(mut self, remedy: impl Into<Remedy>) -> Self {
        self.remedy = remedy.into();
        self
    }

    pub fn seconds(self, seconds: Option<f64>) -> Self {
        Self { seconds, ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn consequence(mut self, consequence: impl AsRef<str>) -> Self {
        self.consequences.push(short(consequence.as_ref()));
        self
    }

    pub fn command(mut self, command: &str) -> Self {
        self.command = Some(command.to_owned());
        self
    }

    pub fn entry(mut self, name: &str) -> Self {
        self.entry = Some(name.to_owned());
        self
    }

    pub fn about(mut self, lookups: impl IntoIterator<Item = LookupId>) -> Self {
        self.lookups = lookups.into_iter().collect();
        self
    }

    pub fn of_compiles<'a>(mut self, compiles: impl IntoIterator<Item = &'a Compile>) -> Self {
        self.compiles = compiles.into_iter().map(|it| it.id).collect();
        self
    }

    /// For a finding about a pair among several: says which its first and its second are.
    pub fn between(mut self, [a, b]: [&str; 2]) -> Self {
        self.summary = format!("From {a} to {b}: {}", self.summary);
        self.sides = Some(Box::new([a.into(), b.into()]));
        self
    }

    pub fn in_headline(mut self) -> Self {
        self.is_in_headline = true;
        self
    }

    pub fn is_cause(&self) -> bool {
        self.severity == Severity::Cause
    }

    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }

    /// For one that cost nothing after all.
    pub fn make_note(&mut self) {
        (self.severity, self.seconds) = (Severity::Note, None);
    }

    /// The seconds that its remedy saves, in this launch or in the next.
    pub fn at_stake(&self) -> Option<f64> {
        self.seconds.or(self.next_launch_seconds)
    }

    pub fn to_report(&self) -> report::Finding {
        report::Finding {
            id: self.cause.id.to_owned(),
            severity: self.severity,
            summary: self.summary.clone(),
            scope: self.scope,
            advice: self.remedy.to_string(),
            edits: self.remedy.edits(),
            compiles: self.compiles.clone(),
            seconds: self.seconds,
            next_launch_seconds: self.next_launch_seconds,
            evidence: self.evidence.clone(),
            consequences: self.consequences.clone(),
            command: self.command.clone(),
            entry: self.entry.clone(),
            functions: self.functions.clone(),
            lookups: self.lookups.clone(),
            sides: self.sides.as_deref().cloned(),
            is_in_headline: self.is_in_headline,
        }
    }
}

/// One text, or an array of the texts of runs A and B, with `None` where a run lacks it.
pub trait Values {
    fn into_evidence(self) -> Evidence;
}

impl<T: Text> Values for T {
    fn into_evidence(self) -> Evidence {
        let value = self.text().map(short);
        Evidence {
            value,
            ..Default::default()
        }
    }
}

impl<T: Text> Values for [T; 2] {
    fn into_evidence(self) -> Evidence {
        let [a, b] = self.map(|it| it.text().map(short));
        Evidence {
            a,
            b,
            ..Default::default()
        }
    }
}

pub trait Text {
    fn text(&self) -> Option<&str>;
}

impl Text for str {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl Text for String {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<T: Text + ?Sized> Text for &T {
    fn text(&self) -> Option<&str> {
        T::text(self)
    }
}

impl<T: Text> Text for Option<T> {
    fn text(&self) -> Option<&str> {
        self.as_ref()?.text()
    }
}

fn short(text: &str) -> String {
    shorten(text, MAX_VALUE_LENGTH)
}
