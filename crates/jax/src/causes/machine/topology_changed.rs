use super::topologies::{self, is_under, names, with_changes, with_device_settings};
use crate::prelude::*;

cause! {
    id: "topology-changed",
    severity: Cause,
    title: "Another topology",
    explanation: "The back end describes its devices differently: another shape, a different number of \
        hosts, another machine type or another build of the plugin. On CPU it also holds the \
        process's index, so each rank has its own keys.",
    fix: "Run on the same kind and shape of machine, or warm the cache once on each.",
    affects: "0.4.21 and later",
}

/// These hold the same GPU's place in its machine.
const PLACES: [&str; 4] = [
    "pci_bus_id",
    "numa_node",
    "pcie_bandwidth",
    "device_interconnect_info",
];

pub fn of_digests(case: &mut Case) -> Finding {
    let finding = CAUSE.finding(
        "The topology differs: a different number or kind of devices, or another machine type. Its \
         digest cannot show which.",
    );
    let lacks_files = case.both(|it| &it.topology).is_none();
    with_device_settings(case, finding).when(lacks_files, |it| it.command(CAPTURE_COMMAND))
}

pub fn of_descriptions(case: &Case) -> Finding {
    let changed = topologies::changes(case);
    let summary = match changed.is_empty() {
        true => "The topology's digest differs, but no field of its description does.".into(),
        false => format!("The machine is described differently: {}.", names(&changed)),
    };
    with_changes(CAUSE.finding(summary), &changed)
}

pub fn of_gpus(changed: &[ValueChange]) -> Finding {
    let names = names(changed);
    let summary = format!("The GPU's whole description is hashed, and it differs in {names}.");
    let is_moved = changed.iter().all(|it| is_under(it, &PLACES));
    let advice = "The GPU is the same, but is connected differently. Run on the same GPUs of the \
                  same type of machine, or warm the cache once on each.";
    with_changes(CAUSE.finding(summary), changed).when(is_moved, |it| it.advice(advice))
}
