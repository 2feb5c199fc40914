//! What is read from a pasted script.

pub mod jit_disabled;
pub mod variable_too_late;

use whymiss_jax_read::dumps::placement::Dumps;
use whymiss_jax_read::script::{Script, Statement};
use whymiss_model::{Artefacts, Assembly};

use super::endings::directory_too_late;
use crate::prelude::*;

chapter!("JAX: pasted scripts");

pub fn add(artefacts: &Artefacts, dumps: &Dumps, assembly: &mut Assembly) {
    for script in artefacts.of::<Script>() {
        let release = dumps.release_at(&script.path, &assembly.runs);
        let variables = script
            .late_variables
            .iter()
            .map(|(name, lines)| with_lines(variable_too_late::finding(name), lines));
        let directory = script
            .late_directory
            .as_ref()
            .and_then(|lines| Some(with_lines(directory_too_late::of_script(release)?, lines)));
        let disabled = script
            .disables_jit
            .iter()
            .map(|line| with_lines(jit_disabled::finding(), std::slice::from_ref(line)));
        assembly
            .findings
            .extend(variables.chain(directory).chain(disabled));
    }
}

fn with_lines(mut finding: Finding, statements: &[Statement]) -> Finding {
    finding.summary += " This is read from the script.";
    statements.iter().fold(finding, |all, it| {
        all.message(&format!("line {}", it.line), &it.text)
    })
}
