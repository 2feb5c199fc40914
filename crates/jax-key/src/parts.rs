//! What a key is made of, as far as the inputs tell, with the source of each part.

use std::rc::Rc;

use whymiss_jax_program::Facts;
use whymiss_release::{Coverage, Release, Version};
use whymiss_report::Source;
use whymiss_xla_proto::{CompileOptions, Schema};

use crate::files::config::Config;
use crate::files::module::{HashedModule, Reading};
use crate::files::topology::{Backend, Topology};
use crate::flags::GivenFlag;
use crate::rules::Rules;

#[derive(Clone, derive_more::Deref)]
pub struct Known<T> {
    #[deref]
    pub value: T,
    pub source: Source,
}

pub type Options = Rc<CompileOptions>;

/// A part, or a sentence on why it is not known.
pub type Part<T> = Result<Known<T>, String>;

#[derive(Clone)]
pub struct Parts {
    /// Why the files cannot be those of one compile.
    pub contradiction: Option<String>,
    /// Empty if there was none.
    pub config: Rc<Config>,
    /// Of `jax`, or of `jaxlib` if only that is known. With neither, the rules are a guess.
    pub version: Option<Version>,
    pub rules: Rules,
    pub original_form: bool,
    pub schema: Schema,
    pub reading: Reading,
    pub module: Part<Rc<HashedModule>>,
    pub jaxlib: Part<Version>,
    pub backend: Part<Backend>,
    pub flags: Part<Vec<GivenFlag>>,
    /// Before any field is cleared.
    pub options: Part<Options>,
    pub topology: Part<Rc<Topology>>,
    pub compression: Part<String>,
    pub custom_hook: Part<String>,
}

impl Parts {
    pub fn facts(&self) -> Option<&Facts> {
        value(&self.module).map(|module| &module.facts)
    }

    pub fn platform(&self) -> Option<&str> {
        value(&self.backend).map(|backend| backend.platform.as_str())
    }

    pub fn may_be_on_cpu(&self) -> bool {
        matches!(self.platform(), None | Some("cpu"))
    }

    /// The value of one of JAX's options. `None` if it is unset, or this release lacks it.
    pub fn option(&self, name: &str) -> Option<String> {
        self.config.option(name, self.rules.release)
    }

    /// Whether `jax` or `jaxlib` came out after the tables were made.
    pub fn is_newer_than_tables(&self) -> bool {
        [self.rules.coverage, self.schema.coverage()].contains(&Coverage::Newer)
    }

    pub fn jaxlib_release(&self) -> Release {
        self.schema.jaxlib()
    }

    /// "JAX 0.6.0", or the release whose rules are used for an unknown one.
    pub fn release_name(&self) -> String {
        match &self.version {
            Some(version) => format!("JAX {version}"),
            None => format!("JAX {} (assumed)", self.rules.release),
        }
    }
}

pub fn known<T>(value: T, source: Source) -> Part<T> {
    Ok(Known { value, source })
}

pub fn value<T>(part: &Part<T>) -> Option<&T> {
    part.as_deref().ok()
}
