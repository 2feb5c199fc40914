use super::topologies::{TOOLKIT, take, with_changes};
use crate::prelude::*;

cause! {
    id: "gpu-software-changed",
    severity: Cause,
    title: "Another driver or CUDA library",
    explanation: "A GPU's description holds the versions of the driver, the CUDA runtime and \
        cuDNN, and all of it is hashed.",
    fix: "Use one driver on all the hosts and pin the CUDA libraries, or warm the cache once for \
        each version.",
    affects: "0.9.0 and later on GPU; the driver from 0.10.0",
}

/// Software whose version is hashed: the fields that hold it, its name, and how to pin it.
const SOFTWARE: [(&[&str], &str, &str); 5] = [
    (&["driver_version"], "the CUDA driver", DRIVER),
    (&["kernel_mode_driver_version"], "the kernel driver", DRIVER),
    (
        &[RUNTIME],
        "the CUDA runtime",
        "Pin the CUDA runtime (the nvidia-cuda-runtime package, or the system's copy).",
    ),
    (
        &["dnn_version", "dnn_version_info"],
        "cuDNN",
        "Pin cuDNN (the nvidia-cudnn package, or the system's copy).",
    ),
    (
        TOOLKIT,
        "the plugin's build",
        "Install the same build of the CUDA plugin.",
    ),
];
pub const RUNTIME: &str = "runtime_version";
const DRIVER: &str = "Install one NVIDIA driver on all the hosts: it comes from the host, so a \
                      container image does not pin it.";

pub fn detect(changed: &mut Vec<ValueChange>) -> Option<Finding> {
    let (mut clauses, mut fixes, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    for (fields, name, fix) in SOFTWARE {
        let found = take(changed, fields).into_iter();
        // The whole version comes before the fields that repeat its parts.
        let Some(first) = found.min_by_key(|it| it.name.contains('.')) else {
            continue;
        };
        let [a, b] = [0, 1].map(|side| first.values[side].as_deref().unwrap_or("unknown"));
        clauses.push(match first.name.split_once('.') {
            None => format!("{name} went from {a} to {b}"),
            Some((_, part)) => format!("the {part} number of {name} went from {a} to {b}"),
        });
        fixes.push(fix);
        shown.push(first);
    }
    shown.first()?;
    fixes.dedup();
    let clauses = words::list(clauses, SOFTWARE.len());
    let summary = format!("The GPU's software is hashed with its description, and {clauses}.");
    let finding = with_changes(CAUSE.finding(summary), &shown);
    Some(finding.advice(fixes.join(" ") + " Or warm the cache once for each version."))
}
