//! Why two lookups have different keys, or what their one key hides.

use super::evidence::difference_ignored;
use super::options::{self, jax_option_changed};
use super::packages::{
    compression_changed, custom_hook_changed, release_changed, unknown_entry_changed,
};
use super::settings::settings_differ;
use super::{flags, machine, program};
use crate::prelude::*;

/// The order matters: what no earlier step accounts for is put down to an upgrade, if there was one.
pub fn explain(a: &JaxLookup, b: &JaxLookup, differing: &[String]) -> Vec<Finding> {
    let case = &mut Case::new(a, b, differing);
    let mut findings = Vec::from_iter(super::folder::cache_directory_changed::detect(case));
    findings.extend(flags::explain(case));
    findings.extend(compression_changed::detect(case));
    findings.extend(custom_hook_changed::detect(case));
    findings.extend(machine::explain(case));
    findings.extend(program::explain(case, findings.is_empty()));
    findings.extend(options::explain(case));
    findings.splice(0..0, release_changed::detect(case));
    for entry in &case.open {
        let finding = jax_option_changed::of_key_form(case);
        let finding = finding.or_else(|| release_changed::of_lone_entry(case, entry));
        findings.push(finding.unwrap_or_else(|| unknown_entry_changed::finding(case, entry)));
    }
    findings.extend(settings_differ::detect(case));
    findings.extend(difference_ignored::detect(case).filter(|_| differing.is_empty()));
    if !case.is_upgrade() {
        fit_advice(&mut findings, &b.parts);
    }
    findings
}

/// Where the release is known, leaves out the advice that is for others.
pub fn fit_advice(findings: &mut [Finding], parts: &Parts) {
    if let Some(version) = &parts.version {
        for finding in findings {
            finding.remedy.narrow_to(version.release());
        }
    }
}
