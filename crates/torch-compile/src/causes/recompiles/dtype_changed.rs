use crate::prelude::*;

cause! {
    id: "dtype-changed",
    severity: Cause,
    title: "A tensor's dtype changed",
    explanation: "Each dtype needs a compile of its own. torch.from_numpy gives float64 for NumPy's default floats.",
    fix: "Cast it to one dtype before the call, as with .float().",
}

pub fn detect(all: &Recompiles) -> Option<Reason> {
    let series = all.of(&[ChangeKind::Dtype])?;
    Some(CAUSE.reason(format!("the dtype of {} changes", names(&series)), &series))
}
