//! The reason that torch gives for one earlier compile: the first of its guards that failed.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_report::ChangeKind::*;

use super::guard::{self, marked, plain};
use super::tree;
use crate::prelude::*;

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
    if let Some((id, rest)) = text.split_once(':')
        && let Some((frame, number)) = id.trim().rsplit_once('/')
        && let (false, Ok(number)) = (frame.contains(' '), number.parse())
    {
        return (Some(number), rest.trim());
    }
    (None, text.trim())
}

impl Failure {
    pub fn parse(text: &str, against: u32) -> Self {
        let text = text.lines().next().unwrap_or_default().trim_start();
        let test = guard::without_comment(text);
        let known = of_form(test).or_else(|| Some(vec![of_guard(test, text)?]));
        let mut differences = known.unwrap_or_else(|| vec![as_given(test)]);
        for it in &mut differences {
            it.against = Some(against);
        }
        Self {
            differences,
            used_at: place_in(&text[test.len()..]).map(Into::into),
        }
    }
}

fn place_in(comment: &str) -> Option<&str> {
    let place = comment.rsplit("# ").next()?.split_once(" in ")?.0;
    let is_place = place.contains(':') && !place.contains(['(', ' ']);
    let is_users = is_place && !place.contains("_dynamo/");
    place.rsplit(['/', '\\']).next().filter(|_| is_users)
}

fn change(path: &str, kind: ChangeKind, values: [&str; 2], traits: &[&str]) -> Difference {
    let values = values.map(|it| Some(Value::Plain(plain(kind, it.trim(), traits))));
    Difference::stated(path, kind, values)
}

fn of_form(text: &str) -> Option<Vec<Difference>> {
    let (form, blanks) = FORMS.read(text)?;
    let [source, a, b, c] = blanks.each_ref().map(|it| it.trim());
    let quoted = source.strip_prefix('\'');
    let quoted = quoted.and_then(|it| it.split_once("' ").map(|it| it.0).or(it.strip_suffix('\'')));
    let path = source::path(quoted.unwrap_or(source).trim_end_matches('\''));
    let of = |part: &str, kind, values: [&str; 2], traits: &[&str]| {
        change(&format!("{path}{part}"), kind, values, traits)
    };
    Some(vec![match form {
        Form::Size => {
            let all = [traits::SIZE, traits::PARAMETER];
            let traits = &all[..=usize::from(c.contains("on a parameter"))];
            let sizes = [b, c.split('.').next()?];
            of(&format!(".shape[{a}]"), Shape, sizes, traits)
        }
        Form::Rank => of(".ndim", Shape, [a, b], &[traits::RANK]),
        Form::Type => of("", Dtype, [a, b].map(dtype), &[]),
        Form::Stride => of(&format!(".stride()[{a}]"), Placement, [b, c], &[]),
        Form::Device => of(".device", Placement, [a, b], &[]),
        Form::RequiresGrad => {
            let (off, on) = (["False", "True"], ["True", "False"]);
            let values = if a.starts_with('0') { off } else { on };
            of(".requires_grad", Static, values, &[traits::REQUIRES_GRAD])
        }
        Form::Keys => match [a, b].map(|it| it.split(',').next().unwrap_or_default()) {
            [old, new] if old != new => of(".device", Placement, [old, new], &[]),
            // The other keys tell inference mode and autocast.
            _ => change(&format!("the dispatch keys of {path}"), Mode, [a, b], &[]),
        },
        Form::NoTensor => {
            let class = a.split('\'').nth_back(1).unwrap_or(a);
            of("", Structure, ["Tensor", class], &[])
        }
        Form::ZeroOrOne if !text.starts_with('2') || source.contains(' ') => return None,
        Form::ZeroOrOne => {
            let path = path.replace(".size()", ".shape");
            change(&path, Shape, ["2 or more", "0 or 1"], &[traits::SIZE])
        }
        Form::State => return Some(source.split_whitespace().map(of_state).collect()),
        Form::Missing => of("", Structure, ["present", "missing"], &[traits::KEYS]),
        Form::Deallocated => of("", Object, ["deallocated"; 2], &[traits::DEALLOCATED]),
        Form::Backend => Difference::stated("the backend", Function, [None, None]),
    }])
}

fn of_state(name: &str) -> Difference {
    let is_autocast = name.starts_with("autocast");
    let name = if is_autocast { "autocast" } else { name };
    Difference::stated(name, tree::kind_of_state(name), [None, None])
}

fn of_guard(test: &str, whole: &str) -> Option<Difference> {
    let is_value = |source: &str| !source::has_sizes(source) && !source.contains("hasattr(");
    let (source, guard) = guard::parse(test).filter(|it| is_value(it.0))?;
    let is_of_module = whole.contains("integer attributes of the nn.Module");
    let old = marked(guard.value(source), traits::OF_MODULE, is_of_module);
    let opposite = match &*old.shown {
        "True" => Some("False"),
        "False" => Some("True"),
        "present" => Some("missing"),
        "missing" => Some("present"),
        _ => None,
    };
    let (kind, rest) = (old.kind, old.clone());
    let new = opposite.map(Rc::from).map(|shown| Plain { shown, ..rest });
    let values = [Some(old), new].map(|it| it.map(Value::Plain));
    Some(Difference::stated(&guard.path(source), kind, values))
}

/// A test of sizes is known by its words. Anything else is shown as torch gave it.
fn as_given(test: &str) -> Difference {
    let test = &*source::path(test);
    match test.split_once(".stride()") {
        Some((it, _)) => Difference::stated(&format!("{it}.stride()"), Placement, [None, None]),
        None if test.contains(".size()") => {
            let path = "a condition on sizes";
            change(path, Shape, [test; 2], &[traits::CONDITION])
        }
        None if test.is_empty() => change("a guard", Other, ["(torch gave no reason)"; 2], &[]),
        None => change("a guard", Other, [test; 2], &[]),
    }
}

/// C++ has names of its own for the common ones.
fn dtype(name: &str) -> &str {
    match name {
        "Float" => "float32",
        "Double" => "float64",
        "Half" => "float16",
        "BFloat16" => "bfloat16",
        "Long" => "int64",
        "Int" => "int32",
        "Short" => "int16",
        "Char" => "int8",
        "Byte" => "uint8",
        "Bool" => "bool",
        _ => name,
    }
}
