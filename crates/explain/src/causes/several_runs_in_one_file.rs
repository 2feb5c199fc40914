use whymiss_model::grouped;
use whymiss_model::prelude::*;

cause! {
    id: "several-runs-in-one-file",
    severity: Note,
    title: "One file is read as several runs",
    explanation: "A text is split where a process is seen to start again, where its clock jumps back, and \
        between pasted blocks that compile the same function. Compiles in two runs are no recompiles.",
    fix: "If it is one run, paste its lines as one block, or load the whole log.",
}

/// `origins` are those of the launches.
pub fn detect<'a>(origins: impl Iterator<Item = &'a str>) -> Vec<Finding> {
    let split = grouped(origins, |it| *it)
        .into_iter()
        .filter(|it| it.len() > 1 && !it[0].is_empty());
    split
        .map(|it| {
            CAUSE.finding(format!(
                "{} is read as {} runs, and the answer is about the last.",
                it[0],
                it.len()
            ))
        })
        .collect()
}
