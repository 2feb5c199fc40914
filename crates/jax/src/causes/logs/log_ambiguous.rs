use crate::prelude::*;

cause! {
    id: "log-ambiguous",
    severity: Warning,
    title: "Mixed lines are ambiguous",
    explanation: "Processes hashed at the same moment. Keys and outcomes are as logged, but an \
        entry's digest may be shown under another process's lookup.",
    fix: "Have the launcher label each line (srun --label, mpirun --tag-output), or write one log \
        for each rank.",
}

pub fn detect(Member { log, process, .. }: &Member) -> Option<Finding> {
    let doubtful = Vec::from_iter(process.lookups.iter().filter(|it| it.is_in_doubt));
    let count = words::count(doubtful.len(), "lookup");
    let place = format!("{count}, first at line {}", doubtful.first()?.line);
    let summary = "The hash lines of several processes are mixed with no prefix, and it is \
                   ambiguous which belong together.";
    Some(CAUSE.finding(summary).place(log.file_name(), place))
}
