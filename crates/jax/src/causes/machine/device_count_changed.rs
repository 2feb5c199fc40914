use whymiss_xla_proto::GpuTopology;

use super::topologies::{device_count_flags, names, take, with_changes, with_device_settings};
use crate::prelude::*;

cause! {
    id: "device-count-changed",
    severity: Cause,
    title: "Another number of devices",
    explanation: "The hashed topology describes every device of the client, whether or not the \
        program uses it. On CPU, --xla_force_host_platform_device_count sets their number, \
        although that flag is itself excluded.",
    fix: "Give both runs the same number of devices and processes, or warm the cache once for \
        each.",
    affects: "0.4.21 and later",
}

const COUNTS: [&str; 7] = [
    "num_partitions",
    "num_slices",
    "num_hosts_per_partition",
    "num_hosts_per_slice",
    "num_devices_per_host",
    "num_devices_per_process",
    "device_ids",
];

pub fn detect(case: &mut Case, [a, b]: [&Topology; 2]) -> Option<Finding> {
    // Only a decoded CPU topology lists the devices that the program leaves idle.
    let counts = |it: &Topology| match a.cpu.is_some() && b.cpu.is_some() {
        true => (it.device_count(), it.process_count()),
        false => (it.devices.len(), 0),
    };
    let [old, new] = (counts(a) != counts(b)).then(|| [a.summary(), b.summary()])?;
    let summary = format!("The topology went from {old} to {new}, and all of it is hashed.");
    Some(with_device_settings(case, CAUSE.finding(summary)))
}

/// For topologies of which only the digests are known.
pub fn of_settings(case: &mut Case) -> Option<Finding> {
    let is_cpu = case.b.parts.may_be_on_cpu();
    let options = case.changed_options(entry::ACCELERATOR);
    let is_set =
        device_count_flags(case).is_some() || options.iter().any(|it| it.name == NUM_CPU_DEVICES);
    let summary = "The topology differs, and so does the setting for the number of CPU devices.";
    (is_cpu && is_set).then(|| with_device_settings(case, CAUSE.finding(summary)))
}

pub fn of_gpus(
    case: &mut Case,
    gpus: [GpuTopology; 2],
    fields: &mut Vec<ValueChange>,
) -> Option<Finding> {
    let counts = &take(fields, &COUNTS);
    counts.first()?;
    let has_hosts = gpus.iter().any(|it| it.hosts() != Some(1));
    let [a, b] = gpus.map(|gpu| {
        let devices = words::count(gpu.devices()?, "GPU");
        let spread = format!("{devices} on {}", words::count(gpu.hosts()?, "host"));
        Some(if has_hosts { spread } else { devices })
    });
    let summary = match a.zip(b).filter(|(a, b)| a != b) {
        Some((a, b)) => format!(
            "The job went from {a} to {b}. All that it sees are hashed, whether or not the \
             program uses them."
        ),
        None => format!("The GPUs are divided differently: {}.", names(counts)),
    };
    let finding = with_changes(CAUSE.finding(summary), counts);
    Some(with_device_settings(case, finding).advice(
        "Let both runs see the same number of GPUs (CUDA_VISIBLE_DEVICES chooses them), over the \
         same number of hosts and processes. Or warm the cache once for each.",
    ))
}
