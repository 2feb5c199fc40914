use whymiss_model::{Array, Compile, distinct, grouped};

use crate::prelude::*;

cause! {
    id: "growing-array",
    severity: Cause,
    title: "Operations outside jit on a changing shape",
    explanation: "Outside jit, each operation is compiled for each shape that it meets. An array \
        that grows, or whose length follows the data, makes a new one at every step.",
    fix: "Allocate the array at its full size and fill it with .at[i].set(), collect the pieces in \
        a Python list and join them once, or use NumPy for this part.",
}

/// Setting up a model meets a few sizes of each operation, in no order.
const MIN_GROWING: usize = 6;
const MIN_UNORDERED: usize = 12;

pub fn detect(operations: &[&Compile]) -> Option<Finding> {
    let outline =
        |it: &Compile| Vec::from_iter(arrays(it).map(|it| (it.dtype.clone(), it.sizes().count())));
    // A log has the line only of those that JAX explained.
    let line = |it: &Compile| {
        it.called_at
            .clone()
            .filter(|_| it.signature.as_ref().is_some_and(|it| !it.is_partial))
    };
    let alike = grouped(operations.iter().copied(), |it| {
        (&it.function.name, line(it), outline(it))
    });
    let seconds = |all: &[&Compile]| all.iter().skip(1).map(|it| it.seconds()).sum::<f64>();
    let mut found = Vec::from_iter(
        alike
            .into_iter()
            .filter_map(|all| Some((changing_shapes(&all)?, all))),
    );
    found.sort_by(|a, b| seconds(&b.1).total_cmp(&seconds(&a.1)));
    let (shapes, first) = found.first()?;
    let names = words::list(distinct(found.iter().map(|it| &it.1[0].function.name)), 3);
    let all = || found.iter().flat_map(|it| it.1.iter().copied());
    let verb = if all().any(Compile::is_served) {
        "was lowered"
    } else {
        "compiled"
    };
    let finding = CAUSE.finding(format!(
        "{names} {verb} {} times outside jit: the shape of an array changes at each call.",
        all().count()
    ));
    let finding = finding
        .program("shape", words::chain(shapes))
        .at(first.iter().find_map(|it| it.called_at.as_deref()));
    Some(
        finding
            .seconds(Some(found.iter().map(|it| seconds(&it.1)).sum()))
            .of_compiles(all()),
    )
}

fn arrays(compile: &Compile) -> impl Iterator<Item = &Array> {
    compile.signature.iter().flat_map(|it| it.arrays())
}

/// The types of an argument of which one dimension, and no other, keeps changing.
fn changing_shapes(calls: &[&Compile]) -> Option<Vec<String>> {
    calls.get(MIN_GROWING - 1)?;
    (0..arrays(calls[0]).count()).find_map(|index| {
        let types = Vec::from_iter(distinct(
            calls.iter().filter_map(|it| arrays(it).nth(index)),
        ));
        let shapes = Vec::from_iter(
            types
                .iter()
                .map(|it| Vec::from_iter(it.sizes().filter_map(|it| it.parse::<u64>().ok()))),
        );
        let varies = |&axis: &usize| shapes.iter().any(|it| it.get(axis) != shapes[0].get(axis));
        // Widths double from layer to layer, while an array that is added to grows by steps.
        let doublings = shapes
            .windows(2)
            .filter(|it| it[1].iter().zip(&it[0]).any(|(b, a)| b / 2 >= *a));
        let grows = shapes.is_sorted() && doublings.count() <= 2;
        let is_enough = types.len() >= if grows { MIN_GROWING } else { MIN_UNORDERED };
        (is_enough && (0..shapes[0].len()).filter(varies).count() == 1)
            .then(|| types.iter().map(ToString::to_string).collect())
    })
}
