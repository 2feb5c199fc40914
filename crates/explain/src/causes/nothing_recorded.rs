use whymiss_model::prelude::*;

cause! {
    id: "nothing-recorded",
    severity: Warning,
    title: "A script or a description, with no record of a run",
    explanation: "Only a run shows what was compiled, and why. whymiss never runs what it is given.",
    fix: "Run the script with this command, which names each recompile, its cause and its line. To pass the \
        evidence on, add -o run.zip.",
}

pub fn finding() -> Finding {
    CAUSE
        .finding("Cannot tell yet: this is a script or a description, with no record of a compile.")
        .command("whymiss run train.py ARGS")
}
