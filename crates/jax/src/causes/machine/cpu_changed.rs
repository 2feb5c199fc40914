use std::collections::HashSet;

use whymiss_xla_proto::CacheEntry;

use super::topologies::take;
use crate::prelude::*;

cause! {
    id: "cpu-changed",
    severity: Cause,
    title: "Another CPU",
    explanation: "The CPU topology lists the host's instruction-set features, and from 0.9.1 its \
        model, so two machine types never share a key.",
    fix: "Run on one machine type, or warm the cache once on each.",
    affects: "0.4.26 and later",
}

pub fn detect(case: &Case, [a, b]: [&Topology; 2]) -> Option<Finding> {
    let (a, b) = a.cpu.as_ref().zip(b.cpu.as_ref())?;
    let [before, now] = case.parts().map(|it| it.config.instruction_set_limit());
    let mut finding = match before == now {
        true => CAUSE.finding("The hosts have different CPUs, and the CPU's features are hashed."),
        false => CAUSE
            .finding("The CPU's features differ in the topology, as --xla_cpu_max_isa limits them.")
            .severity(Severity::Note)
            .advice("Give both runs the same value of that flag."),
    };
    let (models, triples) = ([&a.model, &b.model], [&a.triple, &b.triple]);
    for (label, [a, b]) in [("model", models), ("triple", triples)] {
        if a != b && !a.is_empty() && !b.is_empty() {
            finding = finding.field(label, [a, b]);
        }
    }
    let (a, b) = (&a.features, &b.features);
    for (side, own, other) in [("first", a, b), ("second", b, a)] {
        let only = own.iter().filter(|it| !other.contains(it));
        let mut only = Vec::from_iter(only.filter_map(|it| it.strip_prefix('+')));
        // Another LLVM knows other features, so across an upgrade only those that both list count.
        only.retain(|&name| !case.is_upgrade() || other.iter().any(|it| it.get(1..) == Some(name)));
        if !only.is_empty() {
            finding = finding.field(&format!("only the {side} has"), words::list(only, 8));
        }
    }
    (!finding.evidence.is_empty()).then_some(finding)
}

/// For the fields of two GPU topologies.
pub fn of_gpu_hosts(fields: &mut Vec<ValueChange>) -> Option<Finding> {
    let changed = take(fields, &["host_target_machine_options"]);
    changed.first()?;
    let summary = "The hosts have different CPUs, and the GPU topology holds the host's CPU too.";
    Some(CAUSE.finding(summary).each(changed, |all, it| {
        let own = own_features(it.values.each_ref().map(Option::as_deref));
        all.field(it.name.rsplit('.').next().unwrap_or_default(), own)
    }))
}

pub fn of_entries(entries: [&CacheEntry; 2]) -> Option<Finding> {
    let [a, b] = [entries[0].machine.as_ref()?, entries[1].machine.as_ref()?];
    let texts = |a: &String, b: &String| [a, b].map(|it| Some(it.clone()));
    let features = own_features([Some(&a.features), Some(&b.features)]);
    let parts = [
        ("triple", texts(&a.triple, &b.triple)),
        ("model", texts(&a.model, &b.model)),
        ("features", features),
    ];
    let changed = parts.into_iter().filter(|(_, [a, b])| a != b);
    let finding = CAUSE.finding("The entries were compiled for different CPUs.");
    let finding = changed.fold(finding, |all, (label, values)| all.field(label, values));
    (!finding.evidence.is_empty()).then_some(finding)
}

/// Of two lists with commas, the items that only each has.
fn own_features([a, b]: [Option<&str>; 2]) -> [Option<String>; 2] {
    [(a, b), (b, a)].map(|(own, other)| {
        let others: HashSet<_> = other.iter().flat_map(|it| it.split(',')).collect();
        let only = own?.split(',').filter(|it| !others.contains(it));
        Some(words::list(only, 8))
    })
}
