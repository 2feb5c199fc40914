//! Finds files that no one compile can have had. A key made of them would be nobody's.

use whymiss_jax_program::Facts;
use whymiss_model::words::count;

use crate::parts::{Parts, value};

/// Takes out the parts that are for fewer or more devices than the module.
pub fn remove_from(parts: &mut Parts) {
    let needed = |facts: &Facts| Some(facts.replicas?.saturating_mul(facts.partitions?) as usize);
    let Some(needed) = parts.facts().and_then(needed) else {
        return;
    };
    let mut refusal = |file: &str, devices: usize| {
        let needed = count(needed, "device");
        let refusal = format!("The module is for {needed}, but {file} is for {devices}.");
        parts.contradiction.get_or_insert(refusal.clone());
        refusal
    };
    let assigned = value(&parts.options).and_then(|it| Some(it.device_assignment()?.ids().len()));
    if let Some(devices) = assigned.filter(|&it| it != needed) {
        parts.options = Err(refusal("compile_options.pb", devices));
    }
    // Only a CPU's topology lists its devices for certain.
    let listed = value(&parts.topology).filter(|it| it.cpu.is_some());
    let listed = listed.map(|it| it.device_count().max(it.devices.len()));
    if let Some(devices) = listed.filter(|it| (1..needed).contains(it)) {
        parts.topology = Err(refusal("topology.json", devices));
    }
}
