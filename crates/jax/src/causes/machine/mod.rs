//! Differences in the back end and the topology.

pub mod backend_changed;
pub mod cpu_changed;
pub mod device_count_changed;
pub mod device_kind_changed;
pub mod gpu_software_changed;
pub mod topologies;
pub mod topology_changed;

use self::gpu_software_changed::RUNTIME;
use self::topologies::{changes, is_toolkit, names_build};
use super::forecasts::backend_not_in_key;
use crate::prelude::*;

chapter!("JAX: back ends and devices");

/// The back end's version and the topology repeat each other, and then one finding is enough.
pub fn explain(case: &mut Case) -> Vec<Finding> {
    let stale = backend_not_in_key::of_pair(case);
    let mut backend = backend_changed::detect(case);
    let name = case.first_open(&[entry::ACCELERATOR, entry::DEVICES]);
    let both = case.both(|it| &it.topology).filter(|_| name.is_some());
    let both = both.map(|both| both.map(|it| &**it));
    let mut findings = both.map_or_else(Vec::new, |it| hardware(case, it, &mut backend));
    if let Some(name) = name.filter(|_| !findings.is_empty() || !case.is_upgrade()) {
        case.settle(name);
        let is_described = |it: &&Topology| it.serialized.is_some() || it.cpu.is_some();
        if let Some(first) = findings.first_mut() {
            if backend.take_if(|_| version_only_names_gpu(case)).is_some() {
                let consequence = "the back end's version differs, as it names the GPU";
                first.consequences.push(consequence.into());
            }
        } else if backend.is_some() && changes(case).iter().any(names_build) {
            backend = backend.map(|it| it.consequence("the topology differs"));
        } else if both.is_some_and(|both| both.iter().all(is_described)) {
            findings.push(topology_changed::of_descriptions(case));
        } else {
            let count = device_count_changed::of_settings(case);
            findings.push(count.unwrap_or_else(|| topology_changed::of_digests(case)));
        }
        findings = findings.into_iter().map(|it| it.entry(name)).collect();
    }
    stale.into_iter().chain(backend).chain(findings).collect()
}

fn hardware(case: &mut Case, both: [&Topology; 2], backend: &mut Option<Finding>) -> Vec<Finding> {
    let mut kind = device_kind_changed::detect(both);
    let [Some(a), Some(b)] = both.map(Topology::gpu) else {
        let count = device_count_changed::detect(case, both);
        let findings = [kind, count, cpu_changed::detect(case, both)];
        return findings.into_iter().flatten().collect();
    };
    let mut fields = topologies::gpu_changes(case, case.is_upgrade() || backend.is_some());
    let is_new_runtime = fields.iter().any(|it| it.name == RUNTIME)
        && !changes(case).iter().any(is_toolkit)
        && !version_only_names_gpu(case);
    let count = device_count_changed::of_gpus(case, [a, b], &mut fields);
    let mut software = gpu_software_changed::detect(&mut fields);
    if backend.take_if(|_| is_new_runtime).is_some() {
        let consequence = "the back end's version differs, as it names the runtime";
        software = software.map(|it| it.consequence(consequence));
    }
    fields.retain(|_| !case.is_upgrade());
    let host = cpu_changed::of_gpu_hosts(&mut fields);
    if kind.is_some() && !fields.is_empty() {
        let count = words::count(fields.drain(..).count(), "field");
        kind = kind.map(|it| it.consequence(format!("{count} of the GPU's description")));
    }
    let rest = (!fields.is_empty()).then(|| topology_changed::of_gpus(&fields));
    let mut findings = Vec::from_iter(itertools::chain!(kind, count, software, host, rest));
    if findings.is_empty() && case.is_open(entry::DEVICES) {
        findings.extend(device_count_changed::detect(case, both));
    }
    findings
}

/// A compile-only client of 0.11.2 gives the GPU's model as its version.
fn version_only_names_gpu(case: &Case) -> bool {
    let without_kind = |topology: &Topology| {
        let version = topology.backend.platform_version.as_deref()?;
        let kind = &topology.devices.first()?.kind;
        version.strip_suffix(kind).map(str::to_owned)
    };
    let topologies = case.both(|parts| &parts.topology);
    topologies.is_some_and(|[a, b]| without_kind(a).is_some() && without_kind(a) == without_kind(b))
}
