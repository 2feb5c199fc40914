//! The keys of FxGraphCache and of the AOTAutograd cache: a hash of one pickle, whose attributes are
//! the components.

pub mod component;
pub mod flags;
mod frames;
pub mod hashed;
pub mod literal;
pub mod pickle;
mod text;
pub mod variables;
pub mod what_if;

use sha2::{Digest, Sha256};

const DIGEST_LENGTH: usize = 51;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cache {
    Autograd,
    FxGraph,
}

impl Cache {
    pub fn name(self) -> &'static str {
        match self {
            Self::Autograd => "AOTAutograd",
            Self::FxGraph => "FxGraphCache",
        }
    }

    pub fn key(self, pickle: &[u8]) -> String {
        let letter = match self {
            Self::Autograd => 'a',
            Self::FxGraph => 'f',
        };
        format!("{letter}{}", digest(pickle))
    }
}

pub fn digest(pickle: &[u8]) -> String {
    data_encoding::BASE32_NOPAD.encode(&Sha256::digest(pickle))[..DIGEST_LENGTH]
        .to_ascii_lowercase()
}
