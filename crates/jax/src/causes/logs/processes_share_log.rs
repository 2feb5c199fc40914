use crate::prelude::*;

cause! {
    id: "processes-share-log",
    severity: Note,
    title: "Processes share a log with no prefix",
    explanation: "One program is compiled several times at once, which only ranks, workers or threads do. \
        Each is taken to have compiled it once, and their seconds are not added up.",
    fix: "To tell them apart, have the launcher label each line (srun --label, mpirun --tag-output), or write \
        one log for each rank.",
}

pub fn detect(launch: &Launch) -> Option<Finding> {
    let count = 1 + launch.compiles.iter().map(|it| it.process).max()?;
    let log = &launch.name;
    let lead = format!("At least {count} ranks or processes write to {log}");
    (count > 1).then(|| CAUSE.finding(lead + " with no prefix. The figures are those of one."))
}
