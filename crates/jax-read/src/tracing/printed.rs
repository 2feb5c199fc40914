//! Values as JAX prints them, as the leaves of a signature.

use std::rc::Rc;

use itertools::Itertools;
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
            let (kind, unnamed) = match reason {
                Reason::FirstCall | Reason::Unexplained => continue,
                Reason::Redefined => (ChangeKind::Function, "the function"),
                Reason::Types => (ChangeKind::Other, "an argument"),
                Reason::Structure => (ChangeKind::Structure, "its arguments"),
                Reason::Static => (ChangeKind::Static, "a static argument"),
                Reason::Context => (ChangeKind::Context, "a JAX option or a context manager"),
            };
            let own = self.miss.differences.iter().filter(|it| it.0 == reason);
            let changes = own.filter_map(|it| it.1.as_ref()).collect_vec();
            if changes.is_empty() {
                found.push(Difference::stated(unnamed, kind, [None, None]));
            } else if reason == Reason::Context {
                let candidates = Candidates::of(self.miss.format, &changes, release);
                found.extend(changes.iter().map(|it| of_context(it, &candidates)));
            } else {
                found.extend(changes.iter().flat_map(|it| of_argument(it, reason, kind)));
            }
        }
        found
    }
}

/// Its traits are those that the capture script gives.
pub fn static_value(text: &str, is_by_identity: bool) -> Plain {
    let is_function = text.contains("<function ") || text.contains("partial(");
    let number = text.parse::<f64>().is_ok().then_some("number");
    let traits = is_function.then_some("function").or(number);
    Plain {
        kind: match is_by_identity || text.contains(" at 0x") {
            true => ChangeKind::Object,
            false => ChangeKind::Static,
        },
        shown: text.into(),
        digest: None,
        traits: traits.into_iter().map(Into::into).collect(),
    }
}

/// Such as `float32[8,17]`, `~f32[]`, `f32[]{weak_type=True}` or `f32[8@data]`.
pub fn array(text: &str) -> Array {
    let mut array = Array::parse(&text.trim_start_matches('~').replace(' ', ""));
    array.is_weak = text.starts_with('~') || text.contains("weak_type=True");
    if array.shape.contains('@') {
        let sizes = array.shape.split(',').filter_map(|it| it.split('@').next());
        let mut sizes = sizes.filter(|it| it.starts_with(char::is_numeric));
        (array.shape, array.placement) = (sizes.join(",").into(), Some(text.into()));
    }
    array
}

fn of_argument(change: &Change, reason: Reason, kind: ChangeKind) -> Vec<Difference> {
    let stated = |kind, values| vec![Difference::stated(&change.subject, kind, values)];
    let Some(texts) = change.values.as_ref().map(|[a, b]| [&**a, &**b]) else {
        return stated(kind, [None, None]);
    };
    let as_printed = |kind| stated(kind, texts.map(|it| Some(Value::plain(kind, it))));
    match reason {
        Reason::Static => {
            let values = texts.map(|it| static_value(it, false));
            stated(values[1].kind, values.map(|it| Some(Value::Plain(it))))
        }
        Reason::Types => {
            let [a, b] = texts.map(|it| Signature {
                leaves: [Leaf::new(&*change.subject, Value::Array(array(it))).into()].into(),
                is_partial: true,
                is_open: false,
            });
            let found = a.differences(&b);
            // Whatever else a type prints is about its devices.
            match found.iter().all(|it| it.kind == ChangeKind::Placement) {
                true => as_printed(ChangeKind::Placement),
                false => found,
            }
        }
        _ => as_printed(kind),
    }
}

fn of_context(change: &Change, candidates: &Candidates) -> Difference {
    let (path, options) = candidates.name(change);
    let values = change.values.clone().unwrap_or_default().map(|shown| {
        Some(Value::Plain(Plain {
            kind: ChangeKind::Context,
            shown: shown.into(),
            digest: None,
            traits: options.iter().map(|it| Rc::from(&**it)).collect(),
        }))
    });
    Difference::stated(&path, ChangeKind::Context, values)
}
