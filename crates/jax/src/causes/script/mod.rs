//! What is read from a pasted script.

pub mod jit_disabled;
pub mod variable_too_late;

use whymiss_jax_read::script::{Script, Statement};

use super::endings::directory_too_late;
use crate::prelude::*;

chapter!("JAX: pasted scripts");

pub fn add(artefacts: &Artefacts, dumps: &Dumps, assembly: &mut Assembly) {
    for script in artefacts.of::<Script>() {
        let release = dumps.release_at(&script.path, &assembly.runs);
        let findings = &mut assembly.findings;
        for (name, lines) in &script.late_variables {
            findings.push(with_lines(variable_too_late::finding(name), lines));
        }
        if let Some(lines) = &script.late_directory {
            findings.extend(directory_too_late::of_script(release).map(|it| with_lines(it, lines)));
        }
        let disabled = script.disables_jit.iter().map(std::slice::from_ref);
        findings.extend(disabled.map(|line| with_lines(jit_disabled::finding(), line)));
    }
}

fn with_lines(mut finding: Finding, statements: &[Statement]) -> Finding {
    finding.summary += " This is read from the script.";
    statements.iter().fold(finding, |all, it| {
        all.message(&format!("line {}", it.line), &it.text)
    })
}
