//! The entries of the key, in hashing order.

use whymiss_report::Entry;

use crate::prelude::*;

pub const FORCE: &str = "force_ltc_data";
pub const ENVIRONMENT: &str = "environment";
pub const VARIABLES: &str = "environment variables";
pub const TOPOLOGY: &str = "topology";
pub const TORCH_REVISION: &str = "torch revision";
pub const XLA_REVISION: &str = "xla revision";
pub const ROOTS: &str = "roots";
pub const SEQUENCE: &str = "parameter sequence";
pub const DONORS: &str = "buffer donors";
pub const AUTO_SHARDING: &str = "auto-sharding";
pub const MESH: &str = "XLA_AUTO_SPMD_MESH";

/// A digest with its source.
pub type Known = Option<(u128, Source)>;

pub fn node(name: &str, own: Known, cumulative: Known) -> Entry {
    Entry {
        name: name.to_owned(),
        digest: own.map(|(it, _)| mixer::hex(it)),
        source: own.map_or(Source::Unknown, |(_, it)| it),
        cumulative: cumulative.map(|(it, _)| mixer::hex(it)),
        cumulative_source: cumulative.map_or(Source::Unknown, |(_, it)| it),
        ..Entry::default()
    }
}

pub fn described(name: &str, own: Known, cumulative: Known, summary: &str) -> Entry {
    Entry {
        summary: Some(summary.into()),
        ..node(name, own, cumulative)
    }
}

pub fn unknown(name: &str, cumulative: Known, why: &str) -> Entry {
    Entry {
        note: Some(why.into()),
        ..node(name, None, cumulative)
    }
}

pub fn text_node(name: &str, text: &str, source: Source, cumulative: Known) -> Entry {
    let shown = if text.is_empty() { "unset" } else { text };
    Entry {
        summary: Some(words::shorten(shown, 60)),
        hashed_size: Some(text.len() as u64),
        ..node(name, Some((mixer::data(text), source)), cumulative)
    }
}
