use super::{advice_within, by_sort, changes, has, subject};
use crate::prelude::*;

cause! {
    id: "python-value-changed",
    severity: Cause,
    title: "A Python number or string changed",
    explanation: "Dynamo bakes Python values into the graph. An argument that is a number turns dynamic after one \
        recompile, unless the code needs its value. Strings, globals and a module's integers never do.",
    fix: "Pass it as a tensor, and use it in arithmetic: range(), an index or an option such as alpha= needs the number itself.",
}

const FOR_RATE: &str = "Give the optimizer its rate as a tensor, as in lr=torch.tensor(0.01). \
    A scheduler then changes it in place.";
const FOR_MODULE: &str = "Set torch._dynamo.config.allow_unspec_int_on_nn_module = True, \
    or keep it in a tensor with register_buffer.";
const FOR_OTHERS: &str =
    "Use it outside the compiled function, and pass in the tensor that it selects or gives.";

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let mut series = changes(all, ChangeKind::Static);
    series.retain(|it| !has(it, traits::REQUIRES_GRAD));
    let is_stated_of_module = |series: &Series| {
        let mut stated = all.first.stated.iter().flat_map(|it| it.iter());
        stated.any(|it| it.path == series.path && traits::on_either_side(it, traits::OF_MODULE))
    };
    let fix = |it: &Series| match has(it, traits::NUMBER) {
        true if it.path.contains("param_groups") && it.path.ends_with("['lr']") => FOR_RATE,
        true if has(it, traits::OF_MODULE) || is_stated_of_module(it) => FOR_MODULE,
        true => CAUSE.fix,
        false => FOR_OTHERS,
    };
    by_sort(series, fix, |fix, series| {
        let fix = match fix {
            FOR_RATE | FOR_MODULE => fix.into(),
            _ => advice_within(all, series, fix),
        };
        let clause = subject(series, "takes a new value", "take new values");
        CAUSE.reason(clause, series).with(|it| it.advice(fix))
    })
}
