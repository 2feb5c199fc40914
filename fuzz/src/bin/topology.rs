//! Topologies, serialized and as JSON that is converted.
#![no_main]

use whymiss_xla_proto::{Schema, Topology};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(json) = str::from_utf8(bytes) {
        for jaxlib in [None, Some("0.12.1")] {
            let _ = whymiss_core::convert_topology(json, jaxlib);
        }
    }
    let _ = Topology::rows(bytes, &Schema::newest());
    if let Ok(Topology::Cpu(cpu)) = Topology::decode(bytes) {
        for &jaxlib in Schema::releases().iter().step_by(8) {
            cpu.fingerprint(jaxlib);
        }
    }
});
