//! `printed.mlir` in a capture: the module as JAX printed it.
//!
//! Text needs no tables, so it replaces bytecode from a release that is too new to read.

use std::rc::Rc;

use whymiss_ingest::BinaryFormat;
use whymiss_jax_program::TextModule;
use whymiss_limits as limits;
use whymiss_model::Artefact;

pub const FORMAT: BinaryFormat = BinaryFormat {
    name: "printed module",
    matches: |file| {
        file.file_name() == "printed.mlir" && file.path.rsplit('/').nth(2) == Some("lookups")
    },
    read: |bytes, _| Ok(Rc::new(PrintedModule(bytes.clone()))),
};

/// Parsed only on request, since most are never needed.
pub struct PrintedModule(Rc<Vec<u8>>);

impl PrintedModule {
    /// `None` if it is over the limits on text IR.
    pub fn parse(&self) -> Option<TextModule> {
        parse_text(&self.0).ok()
    }

    /// Whether JAX was asked to leave large constants out, and did.
    pub fn lacks_constants(&self) -> bool {
        memchr::memmem::find(&self.0, b"__elided__").is_some()
    }
}

impl Artefact for PrintedModule {
    fn description(&self) -> String {
        "module as JAX printed it".into()
    }
}

pub fn parse_text(bytes: &[u8]) -> Result<TextModule, String> {
    let lines = memchr::memchr_iter(b'\n', bytes).count();
    let refusal = |exceeded| format!("the text IR is {exceeded}");
    limits::TEXT_IR_SIZE.check(bytes.len()).map_err(refusal)?;
    limits::TEXT_IR_LINES.check(lines).map_err(refusal)?;
    Ok(TextModule::parse(&String::from_utf8_lossy(bytes)))
}
