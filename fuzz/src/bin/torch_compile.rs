//! torch.compile's traces and logs, and the hashed bytes of its keys.
#![no_main]

use whymiss_fuzz::{examine, unbundle};

libfuzzer_sys::fuzz_target!(|bundle: &[u8]| examine(&unbundle("trace.log", bundle), &[]));
