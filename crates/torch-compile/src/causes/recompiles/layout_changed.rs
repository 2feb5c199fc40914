use whymiss_model::prelude::*;
use whymiss_model::recompiles::{Reason, Recompiles, Series, names};
use whymiss_report::ChangeKind;

use super::{by_sort, changes, subject};

cause! {
    id: "layout-changed",
    severity: Cause,
    title: "A tensor's strides or device changed",
    explanation: "Guards cover strides and the device, so a transposed or sliced view needs a compile of its own.",
    fix: "Call .contiguous() on it before the call.",
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let is_stride = |it: &Series| it.path.contains(".stride()");
    by_sort(
        changes(all, ChangeKind::Placement),
        is_stride,
        |is_stride, series| match is_stride {
            true => CAUSE.reason(subject(series, ["changes", "change"]), series),
            false => CAUSE
                .reason(
                    format!(
                        "the device of {} changes",
                        names(series).replace(".device`", "`")
                    ),
                    series,
                )
                .with(|it| it.advice("Move it to one device before the call.")),
        },
    )
}
