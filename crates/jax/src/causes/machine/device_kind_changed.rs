use crate::prelude::*;

cause! {
    id: "device-kind-changed",
    severity: Cause,
    title: "Another kind of device",
    explanation: "An executable is compiled for one kind of chip, and the topology says which.",
    fix: "This miss is right. Warm the cache once on each kind of device.",
}

pub fn detect(topologies: [&Topology; 2]) -> Option<Finding> {
    let [a, b] = topologies.map(|it| it.kinds(3));
    (a != b).then(|| CAUSE.finding(format!("The devices are of another kind: {a}, then {b}.")))
}
