//! Finds files that no one compile can have had. A key made of them would be nobody's.

use whymiss_model::words::count;

use crate::parts::{Parts, value};

/// Takes out the parts that are for fewer or more devices than the module.
pub fn remove_from(parts: &mut Parts) {
    let Some((replicas, partitions)) = parts.facts().and_then(|it| it.replicas.zip(it.partitions))
    else {
        return;
    };
    let needed = replicas.saturating_mul(partitions) as usize;
    let refusal = |file: &str, devices: usize| {
        format!(
            "The module is for {}, but {file} is for {devices}.",
            count(needed, "device")
        )
    };
    let assigned = value(&parts.options).and_then(|it| Some(it.device_assignment()?.ids().len()));
    if let Some(devices) = assigned.filter(|&it| it != needed) {
        parts.contradiction = Some(refusal("compile_options.pb", devices));
        parts.options = Err(refusal("compile_options.pb", devices));
    }
    // Only a CPU's topology lists its devices for certain.
    let listed = value(&parts.topology).filter(|it| it.cpu.is_some());
    let listed = listed.map(|it| it.device_count().max(it.devices.len()));
    if let Some(devices) = listed.filter(|it| (1..needed).contains(it)) {
        parts
            .contradiction
            .get_or_insert(refusal("topology.json", devices));
        parts.topology = Err(refusal("topology.json", devices));
    }
}
