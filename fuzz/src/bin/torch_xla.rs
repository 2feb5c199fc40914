//! PyTorch/XLA's IR dumps, logs, listings and configs.
#![no_main]

use whymiss_fuzz::{TORCH_XLA_RUN, beside, examine, unbundle};

libfuzzer_sys::fuzz_target!(|bundle: &[u8]| {
    let files = unbundle("stderr.log", bundle);
    examine(&TORCH_XLA_RUN, &beside(&TORCH_XLA_RUN, &files));
});
