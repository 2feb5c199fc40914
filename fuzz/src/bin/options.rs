//! Serialized compile options.
#![no_main]

use whymiss_fuzz::{LOOKUP, beside, examine};
use whymiss_jax_options::{original_form, restored};
use whymiss_xla_proto::{CompileOptions, Schema};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    CompileOptions::looks_like(bytes);
    let Ok(options) = CompileOptions::parse(bytes) else {
        return;
    };
    assert_eq!(
        CompileOptions::parse(&options.to_bytes()).as_ref(),
        Ok(&options)
    );
    let schema = Schema::of(Schema::releases()[0]);
    let _ = (
        original_form(&options, &schema),
        restored(&options, &schema),
        options.fields(&schema),
    );
    examine(&LOOKUP, &beside(&LOOKUP, &[("compile_options.pb", bytes)]));
});
