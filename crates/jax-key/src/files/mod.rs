//! The files of one lookup, as a user or the capture script supplies them.

pub mod config;
pub mod module;
pub mod options;
pub mod printed;
pub mod record;
pub mod topology;
