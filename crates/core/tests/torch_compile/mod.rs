//! torch.compile's recorded traces, logs and keys, from input to report.

mod inputs;
mod keys;
mod recorded;

use crate::support::{self, Files};

fn fixture(name: &str) -> Files {
    support::files(&format!("torch_compile/{name}"))
}

/// A trace as text.
fn unpacked(name: &str) -> String {
    let packed = support::bytes(&format!("torch_compile/{name}"));
    let bytes = whymiss_ingest::Meter::default().unpack(
        whymiss_ingest::compression::Compression::of(&packed).unwrap(),
        &packed,
    );
    String::from_utf8(bytes.unwrap()).unwrap()
}
