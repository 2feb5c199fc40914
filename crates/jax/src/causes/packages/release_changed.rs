use crate::prelude::*;

cause! {
    id: "release-changed",
    severity: Cause,
    title: "Another release",
    explanation: "The jaxlib version is hashed, so no entry serves two of them. A new release of \
        jax or jaxlib also tends to lower programs differently and to change the default \
        options.",
    fix: "Pin one version of jax and jaxlib wherever the cache is shared, and expect one cold run \
        after each upgrade.",
}

/// Accounts for every entry that is still open.
pub fn detect(case: &mut Case) -> Option<Finding> {
    let jax = case.is_upgrade().then(|| case.jax_versions())?;
    if case.open.is_empty() {
        let versions = jax.map(|it| it.map(str::to_owned));
        case.ignore("jax, with the same jaxlib", versions);
        return None;
    }
    let is_other_jaxlib = case.settle(entry::JAXLIB_VERSION);
    let summary = match (is_other_jaxlib, case.both(|it| &it.jaxlib)) {
        (true, Some([a, b])) => {
            &format!("jaxlib went from {a} to {b}, and its version is part of every key.")
        }
        (true, None) => "The runs have different versions of jaxlib, which is part of every key.",
        (false, _) => {
            "The runs have one jaxlib but different versions of jax, which builds and hashes the \
             program."
        }
    };
    let mut finding = CAUSE.finding(summary).entry(entry::JAXLIB_VERSION);
    if !jax.contains(&None) && jax[0] != jax[1] {
        finding = finding.version("jax", jax);
    }
    if !case.open.is_empty() {
        let entries = words::list(case.open.drain(..), 8);
        finding = finding.consequence(format!("the releases also differ in {entries}"));
    }
    Some(finding)
}

pub fn of_lone_entry(case: &Case, name: &str) -> Option<Finding> {
    let summary =
        "The runs hash different lists of entries, so they have different versions of jax.";
    (!case.both_have(name)).then(|| CAUSE.finding(summary).fact("in only one run", name))
}

pub fn of_entries(files: [&EntryFile; 2]) -> Option<Finding> {
    let [a, b] = [files[0].options()?, files[1].options()?];
    let summary = "The entries seem to be of two releases: their default options are not the same.";
    let finding = CAUSE.finding(summary);
    (!a.may_share_release(b)).then(|| finding.version("nearest jaxlib", [a.span(), b.span()]))
}
