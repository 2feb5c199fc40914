//! The leaves of one tensor's guard.

use whymiss_model::Array;
use whymiss_report::ChangeKind::{Placement, Static, Structure};

use super::guard::{leaf, plain};
use crate::prelude::*;

/// A guard has `None` for a dynamic size or stride.
type Sizes = Vec<Option<i64>>;

/// A tensor as the call had it.
#[derive(Clone, Deserialize)]
pub struct Described {
    pub describer_id: u64,
    pub id: u64,
    size: Sizes,
    stride: Option<Sizes>,
}

/// From the arguments of `check_tensor`. The first leaf is the tensor's own.
pub fn leaves(arguments: &[&str], described: Option<&Described>) -> Option<Vec<Leaf>> {
    let &[source, class, keys, dtype, ..] = arguments else {
        return None;
    };
    let numbers = |name| {
        let items = python::items(python::keyword(arguments, name)?, '[', ']')?;
        Some(Sizes::from_iter(items.iter().map(|it| it.parse().ok())))
    };
    let (guarded, path) = (numbers("size")?, source::path(source));
    let described = described.filter(|it| it.size.len() == guarded.len());
    let sizes = described.map_or(&guarded, |it| &it.size);
    let strides = described.and_then(|it| it.stride.clone());
    let strides = strides.or_else(|| numbers("stride"))?;

    let shown = |size: &Option<i64>| size.map_or("?".into(), |it| it.to_string());
    let mut array = Array::parse(dtype.trim_start_matches("torch."));
    array.shape = sizes.iter().map(shown).join(",").into();
    let first_key = keys.split(['(', ',', ')']).nth(1);
    let mut device = first_key.unwrap_or_default().to_lowercase();
    if let Some(index) = python::keyword(arguments, "device").filter(|it| *it != "None") {
        device += &format!(":{index}");
    }
    array.placement = Some(device.into());
    let mut own = Leaf::new(&*path, Value::Array(array));
    let dynamic = guarded.iter().take(32).positions(Option::is_none);
    own.dynamic = dynamic.map(|at| 1 << at).sum();

    let facet = |name, value| leaf(&format!("{path}.{name}"), value);
    let marks = (class == "Parameter").then_some(traits::PARAMETER);
    let class = plain(Structure, class, marks.as_slice());
    let mut leaves = vec![own, facet("__class__", class)];
    let flag = python::keyword(arguments, "requires_grad");
    let flag = flag.map(|it| plain(Static, it, &[traits::REQUIRES_GRAD]));
    leaves.extend(flag.map(|it| facet("requires_grad", it)));
    leaves.extend(layout(sizes, &strides).map(|it| facet("stride()", plain(Placement, &it, &[]))));
    Some(leaves)
}

/// In words that do not change with the sizes. `None` where a size of 1 hides the order.
fn layout(sizes: &Sizes, strides: &Sizes) -> Option<String> {
    let pairs = sizes.iter().zip(strides).enumerate();
    let all = pairs.map(|(at, (&size, &stride))| Some((stride?, size?, at)));
    let mut all: Vec<_> = all.collect::<Option<_>>()?;
    all.retain(|it| it.1 > 1);
    all.sort_by_key(|it| std::cmp::Reverse(it.0));
    let inner = all.iter().skip(1).map(|it| it.0.saturating_mul(it.1));
    let mut steps = all.iter().zip(inner.chain([1]));
    let order = Vec::from_iter(all.iter().map(|it| it.2));
    let is_dense = steps.all(|(it, inner)| it.0 == inner);
    match (is_dense, order.is_sorted()) {
        (true, true) => Some("contiguous".into()),
        _ if all.len() < sizes.len() => None,
        (true, false) => Some(format!("permuted as {order:?}")),
        (false, _) => Some("sliced or expanded".into()),
    }
}
