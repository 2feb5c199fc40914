//! Values as JAX prints them, as the leaves of a signature.

use std::rc::Rc;

use whymiss_model::{Array, Difference, Leaf, Plain, Signature, Value};
use whymiss_release::Release;
use whymiss_report::ChangeKind;

use super::context::Candidates;
use super::reader::Record;
use super::record::{Change, Reason};

impl Record {
    /// All that it says has changed. The release gives names to positions in the trace context.
    pub fn differences(&self, release: Option<Release>) -> Vec<Difference> {
        let mut found = Vec::new();
        for &reason in &self.reasons {
            let changes = Vec::from_iter(self.changes(reason));
            let (kind, unnamed) = match reason {
                Reason::FirstCall | Reason::Unexplained => continue,
                Reason::Redefined => (ChangeKind::Function, "the function"),
                Reason::Types => (ChangeKind::Other, "an argument"),
                Reason::Structure => (ChangeKind::Structure, "its arguments"),
                Reason::Static => (ChangeKind::Static, "a static argument"),
                Reason::Context => (ChangeKind::Context, "a JAX option or a context manager"),
            };
            found.extend(
                changes
                    .is_empty()
                    .then(|| Difference::stated(unnamed, kind, [None, None])),
            );
            let candidates = (reason == Reason::Context)
                .then(|| Candidates::of(self.miss.format, &changes, release));
            for change in &changes {
                let texts = change.values.as_ref().map(|(before, now)| [before, now]);
                let plain = |text: &String| Some(Value::plain(kind, &**text));
                match (reason, texts, &candidates) {
                    (_, _, Some(candidates)) => found.push(of_context(change, candidates)),
                    (Reason::Types, Some(texts), _) => {
                        found.extend(of_types(&change.subject, texts))
                    }
                    (Reason::Static, Some(texts), _) => {
                        let values = texts.map(|it| static_value(it, false));
                        found.push(Difference::stated(
                            &change.subject,
                            values[1].kind,
                            values.map(|it| Some(Value::Plain(it))),
                        ));
                    }
                    _ => found.push(Difference::stated(
                        &change.subject,
                        kind,
                        texts.map_or([None, None], |it| it.map(plain)),
                    )),
                }
            }
        }
        found
    }
}

/// Its traits are those that the capture script gives.
pub fn static_value(text: &str, is_by_identity: bool) -> Plain {
    let is_function = text.contains("<function ") || text.contains("partial(");
    let traits = [
        ("function", is_function),
        ("number", text.parse::<f64>().is_ok()),
    ];
    Plain {
        kind: if is_by_identity || text.contains(" at 0x") {
            ChangeKind::Object
        } else {
            ChangeKind::Static
        },
        shown: text.into(),
        digest: None,
        traits: traits
            .into_iter()
            .filter(|it| it.1)
            .map(|it| it.0.into())
            .collect(),
    }
}

/// Such as `float32[8,17]`, `~f32[]`, `f32[]{weak_type=True}` or `f32[8@data]`.
pub fn array(text: &str) -> Array {
    let mut array = Array::parse(&text.trim_start_matches('~').replace(' ', ""));
    array.is_weak = text.starts_with('~') || text.contains("weak_type=True");
    if array.shape.contains('@') {
        let sizes = array
            .shape
            .split(',')
            .map(|it| it.split('@').next().unwrap_or(it))
            .filter(|it| it.starts_with(char::is_numeric));
        (array.shape, array.placement) =
            (Vec::from_iter(sizes).join(",").into(), Some(text.into()));
    }
    array
}

fn of_types(path: &str, texts: [&String; 2]) -> Vec<Difference> {
    let [a, b] = texts.map(|it| Signature {
        leaves: [Rc::new(Leaf::new(path, Value::Array(array(it))))].into(),
        is_partial: true,
        is_open: false,
    });
    let found = a.differences(&b);
    // Whatever else a type prints is about its devices.
    let placement = || {
        vec![Difference::stated(
            path,
            ChangeKind::Placement,
            texts.map(|it| Some(Value::plain(ChangeKind::Placement, &**it))),
        )]
    };
    if found.iter().all(|it| it.kind == ChangeKind::Placement) {
        placement()
    } else {
        found
    }
}

/// The traits of a position with no sure name are the options that it may be.
fn of_context(change: &Change, candidates: &Candidates) -> Difference {
    let (path, traits) = match candidates.name(change) {
        Some(name) => (name, Vec::new()),
        None => (
            format!("position {} of the trace context", change.subject),
            candidates.possibilities(change),
        ),
    };
    let (before, now) = change.values.clone().unwrap_or_default();
    let value = |shown: String| Plain {
        kind: ChangeKind::Context,
        shown: shown.into(),
        digest: None,
        traits: traits.iter().map(|it| Rc::from(&**it)).collect(),
    };
    Difference::stated(
        &path,
        ChangeKind::Context,
        [before, now].map(|it| Some(Value::Plain(value(it)))),
    )
}
