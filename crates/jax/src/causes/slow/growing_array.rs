use super::arrays;
use crate::prelude::*;

cause! {
    id: "growing-array",
    severity: Cause,
    title: "Operations outside jit on a changing shape",
    explanation: "Outside jit, each operation is compiled for each shape that it meets. An array \
        that grows, or whose length follows the data, makes a new one at every step.",
    fix: "Allocate the array at its full size and fill it with .at[i].set(), collect the pieces in \
        a Python list and join them once, or use NumPy for this part. In place of x[mask], keep the \
        shape with jnp.where.",
}

/// Setting up a model meets a few sizes of each operation, in no order.
const MIN_GROWING: usize = 6;
const MIN_UNORDERED: usize = 12;

pub fn detect(operations: &[&Compile]) -> Option<Finding> {
    let alike = grouped(operations.iter().copied(), |it| {
        // A log has the line only of those that JAX explained.
        let is_captured = it.signature.as_ref().is_some_and(|it| !it.is_partial);
        let line = it.called_at.as_ref().filter(|_| is_captured);
        let outline = Vec::from_iter(arrays(it).map(|it| (&it.dtype, it.sizes().count())));
        (&it.function.name, line, outline)
    });
    let seconds = |all: &[&Compile]| all.iter().skip(1).map(|it| it.seconds()).sum::<f64>();
    let with_shapes = |all| Some((changing_shapes(all)?, all));
    let mut found = Vec::from_iter(alike.iter().map(Vec::as_slice).filter_map(with_shapes));
    found.sort_by(|a, b| seconds(b.1).total_cmp(&seconds(a.1)));
    let (shapes, first) = found.first()?;
    let names = words::list(found.iter().map(|it| &it.1[0].function.name).unique(), 3);
    let all = || found.iter().flat_map(|it| it.1.iter().copied());
    let (count, is_served) = (all().count(), all().any(Compile::is_served));
    let verb = if is_served { "was lowered" } else { "compiled" };
    let finding = CAUSE
        .finding(format!(
            "{names} {verb} {count} times outside jit: the shape of an array changes at each call."
        ))
        .program("shape", words::chain(shapes))
        .at(first.iter().find_map(|it| it.called_at.as_deref()))
        .seconds(Some(found.iter().map(|it| seconds(it.1)).sum()));
    Some(finding.of_compiles(all()))
}

/// The types of an argument of which one dimension, and no other, keeps changing.
fn changing_shapes(calls: &[&Compile]) -> Option<Vec<String>> {
    calls.get(MIN_GROWING - 1)?;
    (0..arrays(calls[0]).count()).find_map(|index| {
        let types = calls.iter().filter_map(|it| arrays(it).nth(index));
        let types = Vec::from_iter(types.unique());
        let sizes = |it: &&Array| Vec::<u64>::from_iter(it.sizes().flat_map(str::parse));
        let shapes = Vec::from_iter(types.iter().map(sizes));
        let varies = |&axis: &usize| !shapes.iter().map(|it| it.get(axis)).all_equal();
        // Widths double from layer to layer, while an array that is added to grows by steps.
        let doubles = |it: &&[Vec<u64>]| it[1].iter().zip(&it[0]).any(|(b, a)| b / 2 >= *a);
        let grows = shapes.is_sorted() && shapes.windows(2).filter(doubles).count() <= 2;
        let is_enough = types.len() >= if grows { MIN_GROWING } else { MIN_UNORDERED };
        (is_enough && (0..shapes[0].len()).filter(varies).count() == 1)
            .then(|| types.iter().map(ToString::to_string).collect())
    })
}
