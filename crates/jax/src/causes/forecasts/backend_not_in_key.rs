use crate::prelude::*;

cause! {
    id: "backend-not-in-key",
    severity: Warning,
    title: "The compiler's version is not in the key",
    explanation: "The version of libtpu or of the GPU plugin is not hashed, so after an upgrade of \
        it alone JAX loads executables that the old one built.",
    fix: "Empty the cache whenever libtpu or the plugin changes.",
    steps: &[
        Step::Upgrade(since(0, 6, 0), "which hashes their versions."),
    ],
    affects: "0.4.21 to 0.5.3, on TPU and GPU",
}

pub fn detect(parts: &Parts) -> Option<Finding> {
    let entries = parts.rules.entries(parts.original_form);
    let is_hashed =
        entries.contains(&entry::BACKEND_VERSION) || entries.contains(&entry::THE_BACKEND);
    let jax = parts.release_name();
    let summary = format!(
        "{jax} does not hash libtpu's version, so an upgrade of libtpu alone gets stale hits."
    );
    (parts.platform()? == "tpu" && !is_hashed).then(|| CAUSE.finding(summary))
}

pub fn of_pair(case: &Case) -> Option<Finding> {
    let [a, b] = case.both(|it| &it.backend)?.map(|it| &it.platform_version);
    let summary = "The back end is another build, yet the key is the same: the hit may be stale.";
    (a.is_some() && b.is_some() && a != b && case.open.is_empty())
        .then(|| CAUSE.finding(summary).version("platform version", [a, b]))
}
