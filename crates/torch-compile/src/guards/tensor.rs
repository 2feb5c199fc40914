//! The leaves of one tensor's guard.

use serde::Deserialize;
use whymiss_model::{Array, Leaf, Value};
use whymiss_report::ChangeKind;

use super::guard::plain;
use super::{source, traits};
use crate::python;

/// A tensor as the call had it. A guard has `None` for a dynamic size.
#[derive(Clone, Deserialize)]
pub struct Described {
    pub size: Vec<i64>,
    pub stride: Option<Vec<i64>>,
}

/// From the arguments of `check_tensor`. The first leaf is the tensor's own.
pub fn leaves(arguments: &[&str], described: Option<&Described>) -> Option<Vec<Leaf>> {
    let &[source, class, keys, dtype, ..] = arguments else {
        return None;
    };
    let numbers = |name| {
        let items = python::keyword(arguments, name)?
            .trim_matches(['[', ']'])
            .split_terminator(',');
        Some(Vec::from_iter(
            items.map(|it| it.trim().parse::<i64>().ok()),
        ))
    };
    let (guarded, path) = (numbers("size")?, source::path(source));
    let described = described.filter(|it| it.size.len() == guarded.len());
    let known = |all: &Vec<i64>| all.iter().copied().map(Some).collect();
    let sizes = described.map_or(guarded.clone(), |it| known(&it.size));
    let strides = described
        .and_then(|it| it.stride.as_ref())
        .map(known)
        .or_else(|| numbers("stride"))?;
    let shape = Vec::from_iter(
        sizes
            .iter()
            .map(|it| it.map_or("?".into(), |it| it.to_string())),
    );
    let device = keys
        .split(['(', ',', ')'])
        .nth(1)
        .unwrap_or_default()
        .to_lowercase();
    let index = python::keyword(arguments, "device")
        .filter(|it| *it != "None")
        .map(|it| format!(":{it}"));
    let array = Array {
        placement: Some((device + &index.unwrap_or_default()).into()),
        ..Array::parse(&format!(
            "{}[{}]",
            dtype.trim_start_matches("torch."),
            shape.join(",")
        ))
    };
    let dynamic = guarded
        .iter()
        .take(32)
        .enumerate()
        .map(|(at, it)| u32::from(it.is_none()) << at)
        .sum();
    let facet = |name, value| Leaf::new(format!("{path}.{name}"), Value::Plain(value));
    let facets = [
        Some(facet(
            "__class__",
            plain(
                ChangeKind::Structure,
                class,
                &[traits::PARAMETER][..usize::from(class == "Parameter")],
            ),
        )),
        python::keyword(arguments, "requires_grad").map(|it| {
            facet(
                "requires_grad",
                plain(ChangeKind::Static, it, &[traits::REQUIRES_GRAD]),
            )
        }),
        layout(&sizes, &strides)
            .map(|it| facet("stride()", plain(ChangeKind::Placement, &it, &[]))),
    ];
    let own = Leaf {
        dynamic,
        ..Leaf::new(&*path, Value::Array(array))
    };
    Some(
        [own]
            .into_iter()
            .chain(facets.into_iter().flatten())
            .collect(),
    )
}

/// In words that do not change with the sizes. `None` where a size of 1 hides the order.
fn layout(sizes: &[Option<i64>], strides: &[Option<i64>]) -> Option<String> {
    let pairs = sizes.iter().zip(strides).enumerate();
    let mut all = Option::<Vec<_>>::from_iter(
        pairs.map(|(at, (&size, &stride))| Some((stride?, size?, at))),
    )?;
    all.retain(|it| it.1 > 1);
    all.sort_by_key(|it| std::cmp::Reverse(it.0));
    let inner = all
        .iter()
        .skip(1)
        .map(|it| it.0.saturating_mul(it.1))
        .chain([1]);
    let is_dense = all.iter().zip(inner).all(|(it, inner)| it.0 == inner);
    let order = Vec::from_iter(all.iter().map(|it| it.2));
    match (is_dense, order.is_sorted()) {
        (true, true) => Some("contiguous".into()),
        _ if all.len() < sizes.len() => None,
        (true, false) => Some(format!("permuted as {order:?}")),
        (false, _) => Some("sliced or expanded".into()),
    }
}
