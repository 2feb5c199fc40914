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
    let finding = |(count, file)| {
        let summary = format!("{file} is read as {count} runs, and the answer is about the last.");
        (count > 1).then(|| CAUSE.finding(summary))
    };
    let files = grouped(origins.filter(|it| !it.is_empty()), |it| *it);
    Vec::from_iter(files.iter().map(|it| (it.len(), it[0])).filter_map(finding))
}
