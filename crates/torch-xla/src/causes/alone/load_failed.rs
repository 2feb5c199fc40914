use whymiss_ingest::failure::Failure;

use crate::prelude::*;

cause! {
    id: "torch-load-failed",
    severity: Cause,
    title: "An entry was found but could not be loaded",
    explanation: "The key was right, but the back end could not deserialize the file, so the graph \
        was compiled again. A damaged file, a lack of memory and a back end that can load no \
        entry, such as the CPU's in 2.9.0, each get advice of their own.",
    fix: "Run twice with an empty cache folder. If the second run fails too, this back end cannot \
        load what it writes. If it hits, the old entry is damaged or from another device \
        runtime.",
    affects: "torch-xla 2.2 to 2.9",
}

pub fn finding(error: Option<&str>) -> Finding {
    let summary = "The entry was in the cache but failed to load, so the graph was compiled again";
    let (reason, advice) = match error.and_then(Failure::of) {
        Some(Failure::Unimplemented) => (
            ": this back end cannot load any",
            "It writes entries that it cannot load, and no setting changes that. On CPU, 2.9.0 \
             cannot load them, while 2.5.1 and 2.6.0 can.",
        ),
        Some(Failure::OutOfMemory) => (
            ": there was too little memory",
            "Keep the entry: nothing shows that it is damaged. Free memory on the device before \
             this step.",
        ),
        Some(Failure::Unparsed) => (
            ": the file is damaged",
            "Delete the entry. If several processes write to this folder, give each its own.",
        ),
        _ => ("", CAUSE.fix),
    };
    let finding = CAUSE.finding(format!("{summary}{reason}.")).advice(advice);
    match error {
        Some(error) => finding.message("error", error),
        None => finding,
    }
}
