//! The key of a function's cache in memory, as a tree of leaves under the user's own names.

use std::rc::Rc;

use derive_more::Display;
use whymiss_report::ChangeKind;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Each parent comes before its children. Compiles share the leaves that they have in common.
    pub leaves: Box<[Rc<Leaf>]>,
    /// Whether it has only the types of the arrays, by position, as a log does.
    pub is_partial: bool,
    /// Whether it has only what the code read, as guards do. A leaf that one side lacks is then no change.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    /// Such as `model.drop.rate`, or `argument 3`.
    pub path: Rc<str>,
    pub depth: u8,
    /// A leaf of a higher tier is a reason only where none of a lower one has changed.
    pub tier: u8,
    pub value: Value,
    /// A bit for each size, or one for a number, that the compile serves at other values too.
    pub dynamic: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Array(Array),
    Plain(Plain),
}

#[derive(Clone, Debug, Default, Display, PartialEq, Eq, Hash)]
#[display("{}{dtype}[{shape}]", if *is_weak { "weak " } else { "" })]
pub struct Array {
    /// Such as `f32`.
    pub dtype: Rc<str>,
    /// The sizes, with commas between them.
    pub shape: Rc<str>,
    pub is_weak: bool,
    /// `None` unless it is committed to devices.
    pub placement: Option<Rc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plain {
    /// What a change of it is.
    pub kind: ChangeKind,
    pub shown: Rc<str>,
    /// Tells apart values that are shown alike. While it stays the same, so do the leaf's children.
    pub digest: Option<Rc<str>>,
    /// What else its framework needs to choose a remedy.
    pub traits: Rc<[Rc<str>]>,
}

impl Leaf {
    pub fn new(path: impl Into<Rc<str>>, value: Value) -> Self {
        Self {
            path: path.into(),
            depth: 0,
            tier: 0,
            value,
            dynamic: 0,
        }
    }

    /// An array that the evidence gives no name.
    pub fn at_position(index: usize, array: Array) -> Self {
        Self::new(format!("argument {index}"), Value::Array(array))
    }

    pub fn array(&self) -> Option<&Array> {
        match &self.value {
            Value::Array(array) => Some(array),
            Value::Plain(_) => None,
        }
    }

    pub fn plain(&self) -> Option<&Plain> {
        match &self.value {
            Value::Plain(plain) => Some(plain),
            Value::Array(_) => None,
        }
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.plain()
            .is_some_and(|it| it.traits.iter().any(|it| &**it == wanted))
    }

    /// The dimensions of an array in which `later` has a size that this does not serve. A dynamic size
    /// serves all but 0 and 1.
    pub fn unserved_dimensions<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = usize> {
        let [a, b] = [self, later].map(|it| it.array().into_iter().flat_map(Array::sizes));
        let is_unserved = move |(at, (a, b)): &(usize, (&str, &str))| {
            a != b && (!self.is_dynamic(*at) || ["0", "1"].contains(b))
        };
        a.zip(b).enumerate().filter(is_unserved).map(|it| it.0)
    }

    pub fn is_dynamic(&self, dimension: usize) -> bool {
        dimension < 32 && self.dynamic >> dimension & 1 == 1
    }

    /// As far as it bears on a change of this kind.
    pub fn shown(&self, kind: ChangeKind) -> Rc<str> {
        match &self.value {
            Value::Plain(plain) => plain.shown.clone(),
            Value::Array(array) if kind == ChangeKind::Placement => {
                array.placement.clone().unwrap_or("not committed".into())
            }
            Value::Array(array) => array.to_string().into(),
        }
    }
}

impl Value {
    pub fn plain(kind: ChangeKind, shown: impl Into<Rc<str>>) -> Self {
        Self::Plain(Plain {
            kind,
            shown: shown.into(),
            digest: None,
            traits: Rc::default(),
        })
    }
}

impl Array {
    /// From such as `float32[8,17]` or `f32[8,17]`.
    pub fn parse(text: &str) -> Self {
        const SHORT: [[&str; 2]; 5] = [
            ["bfloat", "bf"],
            ["float", "f"],
            ["uint", "u"],
            ["int", "i"],
            ["complex", "c"],
        ];
        let (dtype, shape) = text.split_once('[').unwrap_or((text, ""));
        let short = SHORT
            .iter()
            .find_map(|[long, short]| Some(format!("{short}{}", dtype.strip_prefix(long)?)));
        Self {
            dtype: short.as_deref().unwrap_or(dtype).into(),
            shape: shape.split(']').next().unwrap_or_default().into(),
            ..Self::default()
        }
    }

    pub fn sizes(&self) -> impl Iterator<Item = &str> {
        self.shape.split_terminator(',')
    }
}

impl Signature {
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.passed().filter_map(Leaf::array)
    }

    /// What the user passed.
    pub fn passed(&self) -> impl Iterator<Item = &Leaf> {
        self.leaves.iter().map(|it| &**it).filter(|it| it.tier == 0)
    }
}
