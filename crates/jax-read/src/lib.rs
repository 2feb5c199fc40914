//! Reads what JAX and its users write, and decides which files belong to one lookup.

pub mod alarms;
mod by_folder;
mod by_launch;
pub mod dumps;
pub mod folder;
pub mod functions;
pub mod grouping;
pub mod logs;
mod outcome_file;
pub mod script;
pub mod script_fault;
pub mod text_ir;
pub mod tracing;

use whymiss_ingest::Formats;
use whymiss_jax_key::files;

/// Apart from the others, so that a file can be described as a log before anything else.
pub const LOG_FORMATS: Formats = Formats {
    binary: &[],
    streams: &[],
    json: &[],
    text: &[|| Box::<logs::reader::LogReader>::default()],
};

pub const FORMATS: Formats = Formats {
    binary: &[
        files::record::HASHED_BYTES,
        script_fault::FORMAT,
        files::printed::FORMAT,
        folder::entry::ENTRY,
        folder::entry::COMPANION,
        files::module::FORMAT,
        files::options::FORMAT,
        text_ir::FORMAT,
    ],
    streams: &[],
    json: &[
        files::record::LOOKUP,
        outcome_file::FORMAT,
        files::config::FORMAT,
        files::topology::FORMAT,
    ],
    text: &[
        || Box::<dumps::reader::OptionsReader>::default(),
        || Box::<tracing::reader::TracingReader>::default(),
        || Box::<alarms::AlarmReader>::default(),
        || Box::<script::ScriptReader>::default(),
        || Box::<text_ir::TextIrReader>::default(),
        || Box::<dumps::debug_options::DebugOptionsReader>::default(),
        || Box::<folder::listing::ListingReader>::default(),
    ],
};
