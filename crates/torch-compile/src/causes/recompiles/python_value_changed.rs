use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, Series};
use whymiss_report::ChangeKind;

use super::{advice_within, by_sort, changes, has, subject};
use crate::guards::traits;

cause! {
    id: "python-value-changed",
    severity: Cause,
    title: "A Python number or string changed",
    explanation: "Dynamo bakes Python values into the graph. An argument that is a number turns dynamic after one \
        recompile, unless the code needs its value. Strings, globals and a module's integers never do.",
    fix: "Pass it as a tensor, and use it in arithmetic: range(), an index or an option such as alpha= needs the number itself.",
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Rate,
    OfModule,
    Number,
    Other,
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let mut series = changes(all, ChangeKind::Static);
    series.retain(|it| !has(it, traits::REQUIRES_GRAD));
    let stated = || {
        all.first
            .stated
            .iter()
            .flat_map(|it| it.iter())
            .flat_map(|it| it.sides.iter().flatten())
    };
    let sort = |it: &Series| match has(it, traits::NUMBER) {
        true if it.path.contains("param_groups") && it.path.ends_with("['lr']") => Sort::Rate,
        true if has(it, traits::OF_MODULE)
            || stated().any(|own| own.path == it.path && own.has(traits::OF_MODULE)) =>
        {
            Sort::OfModule
        }
        true => Sort::Number,
        false => Sort::Other,
    };
    by_sort(series, sort, |sort, series| {
        let fix = match sort {
            Sort::Rate => "Give the optimizer its rate as a tensor, as in lr=torch.tensor(0.01). A scheduler then changes it in place.".into(),
            Sort::OfModule => "Set torch._dynamo.config.allow_unspec_int_on_nn_module = True, or keep it in a tensor with register_buffer.".into(),
            Sort::Number => advice_within(all, series, CAUSE.fix),
            Sort::Other => advice_within(all, series, "Use it outside the compiled function, and pass in the tensor that it selects or gives."),
        };
        CAUSE
            .reason(
                subject(series, ["takes a new value", "take new values"]),
                series,
            )
            .with(|it| it.advice(fix))
    })
}
