use super::{by_sort, changes, changing};
use crate::prelude::*;

cause! {
    id: "layout-changed",
    severity: Cause,
    title: "A tensor's strides or device changed",
    explanation: "Guards cover strides and the device, so a transposed or sliced view needs a compile of its own.",
    fix: "Call .contiguous() on it before the call.",
}

pub fn detect(all: &Recompiles) -> Vec<Reason> {
    let series = changes(all, ChangeKind::Placement);
    let is_stride = |it: &Series| it.path.contains(".stride()");
    by_sort(series, is_stride, |is_stride, series| {
        if is_stride {
            return CAUSE.reason(changing(series), series);
        }
        let tensors = names(series).replace(".device`", "`");
        let reason = CAUSE.reason(format!("the device of {tensors} changes"), series);
        reason.with(|it| it.advice("Move it to one device before the call."))
    })
}
