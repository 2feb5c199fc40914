//! The keys of FxGraphCache and of the AOTAutograd cache: a hash of one pickle, whose attributes are
//! the components.

pub mod compare;
pub mod component;
pub mod flags;
mod frames;
pub mod hashed;
mod literal;
mod pickle;
mod text;
pub mod variables;
pub mod what_if;

use sha2::{Digest, Sha256};

use self::component::Components;
use self::hashed::{Hashed, Known};
use crate::prelude::*;

const DIGEST_LENGTH: usize = 51;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cache {
    #[default]
    Autograd,
    FxGraph,
}

impl Cache {
    /// In the order in which they are asked.
    pub const BOTH: [Self; 2] = [Self::Autograd, Self::FxGraph];
}

/// One key as far as it is known, or a graph for which there could be none.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Key {
    pub key: Option<String>,
    /// Empty if no trace tells of a lookup.
    cache_state: String,
    cache_status_detailed: Option<String>,
    pub cache_status_guard_expr: Option<String>,
    pub cache_bypass_reason: Option<String>,
    #[serde(skip)]
    pub cache: Cache,
    /// Of its record. Inductor writes that when it has compiled.
    #[serde(skip)]
    pub time: Option<f64>,
    /// Empty unless there are bytes, or the trace lists them.
    #[serde(skip)]
    pub components: Components,
    #[serde(skip)]
    pub hashed: Option<Rc<Hashed>>,
}

impl Key {
    pub fn with_bytes(mut self, hashed: Rc<Hashed>, known: &mut Known) -> Self {
        (self.cache, self.key) = (hashed.cache, Some(hashed.key.clone()));
        (self.components, self.hashed) = (hashed.components(known), Some(hashed));
        self
    }

    /// A component at either level.
    pub fn find(&self, name: &str) -> Option<&Rc<Component>> {
        let own = name.split('[').next()?;
        let parent = self.components.iter().find(|it| it.name == own)?;
        let mut family = [parent].into_iter().chain(&parent.children);
        family.find(|it| it.name == name)
    }

    pub fn is_backward(&self) -> bool {
        let flag = self.find("fx_kwargs[is_backward]");
        flag.is_some_and(|it| it.text == "True")
    }

    pub fn is_hit(&self) -> bool {
        self.cache_state == "hit"
    }

    pub fn is_miss(&self) -> bool {
        !self.cache_state.is_empty() && !self.is_hit()
    }

    pub fn is_bypass(&self) -> bool {
        self.cache_state == "bypass"
    }

    /// Whether it has an entry, but for other sizes.
    pub fn is_guard_miss(&self) -> bool {
        self.cache_status_detailed.as_deref() == Some("guard_miss")
    }
}

pub fn digest(pickle: &[u8]) -> String {
    let digits = data_encoding::BASE32_NOPAD.encode(&Sha256::digest(pickle));
    digits[..DIGEST_LENGTH].to_ascii_lowercase()
}
