//! The reason that torch gives for one earlier compile: the first of its guards that failed.

use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_model::{Difference, Leaf, Value};
use whymiss_report::ChangeKind::{self, *};

use super::guard::{self, plain};
use super::{source, traits, tree};

/// Reasons come newest first, and only the latest compiles are compared.
pub const MAX_REASONS: usize = 16;

#[derive(Clone, Copy)]
enum Form {
    Size,
    Rank,
    Type,
    Stride,
    Device,
    RequiresGrad,
    Keys,
    NoTensor,
    ZeroOrOne,
    State,
    Missing,
    Deallocated,
    Backend,
}

#[rustfmt::skip]
static FORMS: LazyLock<Grammar<Phrase<Form>>> = LazyLock::new(|| Grammar::new(&[
    (Form::Size, "tensor {source} size mismatch at index {at}. expected {old}, actual {new}"),
    (Form::Rank, "tensor {source} rank mismatch. expected {old}, actual {new}"),
    (Form::Type, "tensor {source} dtype mismatch. expected {old}, actual {new}"),
    (Form::Stride, "tensor {source} stride mismatch at index {at}. expected {old}, actual {new}"),
    (Form::Device, "tensor {source} Tensor device index mismatch. Expected device index to be {old}, actual {new}"),
    (Form::RequiresGrad, "tensor {source} requires_grad mismatch. expected requires_grad={old}"),
    (Form::Keys, "tensor {source} dispatch key set mismatch. expected DispatchKeySet({old}), actual DispatchKeySet({new})"),
    (Form::NoTensor, "expected type of {source} to be a tensor type, but found {new}"),
    (Form::ZeroOrOne, "2 <= {source}"),
    (Form::State, "GLOBAL_STATE changed: {names}"),
    (Form::Missing, "KeyError on {source}"),
    (Form::Deallocated, "Cache line invalidated because {source} got deallocated"),
    (Form::Backend, "BACKEND_MATCH{rest}"),
]));

#[derive(Clone)]
pub struct Failure {
    /// A later side is `None` where torch gives only the earlier value.
    pub differences: Vec<Difference>,
    /// Where the code read the value, by the file's name alone: torch cuts the path.
    pub used_at: Option<Rc<str>>,
}

/// Splits `3/7: REASON` into the earlier compile's number and the rest.
pub fn numbered(text: &str) -> (Option<u32>, &str) {
    let number = |id: &str| {
        id.trim()
            .rsplit_once('/')
            .filter(|it| !it.0.contains(' '))?
            .1
            .parse()
            .ok()
    };
    let found = text
        .split_once(':')
        .and_then(|(id, rest)| Some((Some(number(id)?), rest.trim())));
    found.unwrap_or((None, text.trim()))
}

impl Failure {
    pub fn parse(text: &str, against: u32) -> Self {
        let text = text.lines().next().unwrap_or_default().trim_start();
        let test = guard::without_comment(text);
        let mut differences = of_form(test)
            .or_else(|| of_guard(test, text))
            .unwrap_or_else(|| vec![as_given(test)]);
        differences
            .iter_mut()
            .for_each(|it| it.against = Some(against));
        let place = text[test.len().min(text.len())..]
            .rsplit("# ")
            .next()
            .and_then(|it| it.split_once(" in "));
        let place = place
            .map(|it| it.0)
            .filter(|it| it.contains(':') && !it.contains(['(', ' ']) && !it.contains("_dynamo/"));
        Self {
            differences,
            used_at: place
                .and_then(|it| it.rsplit(['/', '\\']).next())
                .map(Into::into),
        }
    }
}

fn change(path: &str, kind: ChangeKind, values: [Option<&str>; 2], traits: &[&str]) -> Difference {
    Difference::stated(
        path,
        kind,
        values.map(|it| Some(Value::Plain(plain(kind, it?.trim(), traits)))),
    )
}

fn of_form(text: &str) -> Option<Vec<Difference>> {
    let (form, [source, a, b, c]) = FORMS.read(text)?;
    let source = source.trim();
    let path = source::path(
        source
            .strip_prefix('\'')
            .and_then(|it| it.split_once("' ").map(|it| it.0).or(it.strip_suffix('\'')))
            .unwrap_or(source)
            .trim_end_matches('\''),
    );
    let both = |path: &str, kind, [old, new]: [&str; 2], traits: &[&str]| {
        change(path, kind, [Some(old), Some(new)], traits)
    };
    Some(vec![match form {
        Form::Size => {
            let all = [traits::SIZE, traits::PARAMETER];
            let new = c.split('.').next()?;
            both(
                &format!("{path}.shape[{}]", a.trim()),
                Shape,
                [&b, new],
                &all[..=usize::from(c.contains("on a parameter"))],
            )
        }
        Form::Rank => both(&format!("{path}.ndim"), Shape, [&a, &b], &[traits::RANK]),
        Form::Type => both(&path, Dtype, [dtype(&a), dtype(&b)], &[]),
        Form::Stride => both(
            &format!("{path}.stride()[{}]", a.trim()),
            Placement,
            [&b, &c],
            &[],
        ),
        Form::Device => both(&format!("{path}.device"), Placement, [&a, &b], &[]),
        Form::RequiresGrad => {
            let values = if a.trim().starts_with('0') {
                ["False", "True"]
            } else {
                ["True", "False"]
            };
            both(
                &format!("{path}.requires_grad"),
                Static,
                values,
                &[traits::REQUIRES_GRAD],
            )
        }
        Form::Keys => match [&a, &b].map(|it| it.split(',').next().unwrap_or_default()) {
            // The other keys tell inference mode and autocast.
            [old, new] if old == new => {
                both(&format!("the dispatch keys of {path}"), Mode, [&a, &b], &[])
            }
            devices => both(&format!("{path}.device"), Placement, devices, &[]),
        },
        Form::NoTensor => both(
            &path,
            Structure,
            ["Tensor", a.split('\'').nth_back(1).unwrap_or(&a)],
            &[],
        ),
        Form::ZeroOrOne if text.starts_with('2') && !source.contains(' ') => both(
            &path.replace(".size()", ".shape"),
            Shape,
            ["2 or more", "0 or 1"],
            &[traits::SIZE],
        ),
        Form::ZeroOrOne => return None,
        Form::State => {
            let names = source.split_whitespace().map(|it| {
                if it.starts_with("autocast") {
                    "autocast"
                } else {
                    it
                }
            });
            return Some(
                names
                    .map(|it| Difference::stated(it, tree::kind_of_state(it), [None, None]))
                    .collect(),
            );
        }
        Form::Missing => both(&path, Structure, ["present", "missing"], &[traits::KEYS]),
        Form::Deallocated => both(&path, Object, ["deallocated"; 2], &[traits::DEALLOCATED]),
        Form::Backend => Difference::stated("the backend", Function, [None, None]),
    }])
}

fn of_guard(test: &str, whole: &str) -> Option<Vec<Difference>> {
    let (source, guard) = guard::parse(test).filter(|it| {
        ![".size()", ".stride()", "hasattr("]
            .iter()
            .any(|part| it.0.contains(part))
    })?;
    let Leaf {
        path,
        value: Value::Plain(mut old),
        ..
    } = guard.leaf(source)
    else {
        return None;
    };
    if whole.contains("integer attributes of the nn.Module") {
        old.traits = old
            .traits
            .iter()
            .cloned()
            .chain([traits::OF_MODULE.into()])
            .collect();
    }
    let opposite = [["True", "False"], ["present", "missing"]]
        .into_iter()
        .find_map(|it| Some(it[1 - it.iter().position(|it| **it == *old.shown)?]));
    let new = opposite.map(|it| {
        Value::Plain(whymiss_model::Plain {
            shown: it.into(),
            ..old.clone()
        })
    });
    Some(vec![Difference::stated(
        &path,
        old.kind,
        [Some(Value::Plain(old)), new],
    )])
}

/// A test of sizes is known by its words. Anything else is shown as torch gave it.
fn as_given(test: &str) -> Difference {
    let test = source::path(test);
    match test.split_once(".stride()") {
        Some((tensor, _)) => {
            Difference::stated(&format!("{tensor}.stride()"), Placement, [None, None])
        }
        None if test.contains(".size()") => change(
            "a condition on sizes",
            Shape,
            [Some(&test); 2],
            &[traits::CONDITION],
        ),
        None => change(
            "a guard",
            Other,
            [Some(
                Some(&*test)
                    .filter(|it| !it.is_empty())
                    .unwrap_or("(torch gave no reason)"),
            ); 2],
            &[],
        ),
    }
}

/// C++ has names of its own for the common ones.
fn dtype(name: &str) -> &str {
    let names = [
        ("Float", "float32"),
        ("Double", "float64"),
        ("Half", "float16"),
        ("BFloat16", "bfloat16"),
        ("Long", "int64"),
        ("Int", "int32"),
        ("Short", "int16"),
        ("Char", "int8"),
        ("Byte", "uint8"),
        ("Bool", "bool"),
    ];
    names
        .into_iter()
        .find(|it| it.0 == name.trim())
        .map_or(name, |it| it.1)
}
