use crate::prelude::*;

cause! {
    id: "inputs-missing",
    severity: Warning,
    title: "Inputs are missing",
    explanation: "Some entries, and so the key, cannot be computed from what was loaded.",
    fix: "Add the missing files. The capture script writes all of them.",
}

pub fn detect(lookup: &JaxLookup) -> Option<Finding> {
    let inputs = &lookup.inputs;
    let has_files = inputs.module.is_some()
        || inputs.options.is_some()
        || inputs.topology.is_some()
        || inputs.config.is_some() && !inputs.record.has_digests();
    if lookup.chain.key_source != Source::Unknown || !has_files {
        return None;
    }
    let missing = inputs.missing();
    let summary = match words::list(&missing, 4).as_str() {
        "" => "The key cannot be computed from these files.".into(),
        files => format!("The key cannot be computed without {files}."),
    };
    let mut finding = CAUSE.finding(summary).command(CAPTURE_COMMAND);
    for entry in lookup.entries_from(Source::Unknown) {
        let note = entry.note.as_deref().unwrap_or_default();
        if !missing.iter().any(|file| note == format!("Needs {file}.")) {
            finding = finding.fact(&entry.name, note);
        }
    }
    Some(finding)
}
