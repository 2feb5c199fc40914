//! All that is known of a lookup before anything is hashed.

use std::rc::Rc;

use whymiss_model::{Compile, Extent, Located};
use whymiss_release::Version;
use whymiss_report::CompileId;
use whymiss_xla_proto::CompileOptions;

use crate::files::config::Config;
use crate::files::module::Module;
use crate::files::options::OptionsFile;
use crate::files::printed::PrintedModule;
use crate::files::record::Recorded;
use crate::files::topology::{Backend, Topology};

/// A run before it is inspected.
#[derive(Default)]
pub struct Launch {
    pub name: String,
    /// The file or folder that tells of it.
    pub origin: String,
    pub extent: Extent,
    pub compiles: Vec<Compile>,
    /// Whether the evidence says under which transformations each function was compiled.
    pub has_forms: bool,
    pub lookups: Vec<Inputs>,
}

impl Launch {
    /// One that is named after its origin.
    pub fn new(origin: &str, lookups: Vec<Inputs>) -> Self {
        Self {
            name: origin.into(),
            origin: origin.into(),
            lookups,
            ..Self::default()
        }
    }

    pub fn add_compile(&mut self, compile: Compile) -> &mut Compile {
        let id = CompileId(self.compiles.len() as u32);
        self.compiles.push_mut(Compile { id, ..compile })
    }

    pub fn is_empty(&self) -> bool {
        self.compiles.is_empty() && self.lookups.is_empty()
    }
}

#[derive(Clone, Default)]
pub struct Inputs {
    pub module: Option<Located<Module>>,
    pub printed: Option<Rc<PrintedModule>>,
    pub options: Option<Located<OptionsFile>>,
    pub config: Option<Rc<Config>>,
    pub topology: Option<Rc<Topology>>,
    pub record: Recorded,
    /// The one in its launch that made it, as first read.
    pub compile: Option<Rc<Compile>>,
    pub recovered: Option<Rc<Recovered>>,
    pub logged_options: LoggedOptions,
}

/// Contents that were found by trying candidates against logged digests. Files come before them.
#[derive(Default)]
pub struct Recovered {
    pub jaxlib_version: Option<Version>,
    pub backend: Option<Backend>,
    /// As logged: in hashing order, the excluded ones among them.
    pub flags: Option<Vec<String>>,
    /// Flags were logged, but do not give the logged digest.
    pub flags_disagree: bool,
    pub compression: Option<String>,
    pub custom_hook: Option<String>,
}

/// What a log gives away of the compile options.
#[derive(Clone, Default)]
pub struct LoggedOptions {
    /// Those that have the logged digest, before any field is cleared.
    pub found: Option<Rc<CompileOptions>>,
    pub shown: Rc<ShownSettings>,
}

/// The settings that reach the options, as far as a log shows them.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct ShownSettings {
    pub directory: Option<String>,
    pub devices: Option<String>,
    pub profile_version: Option<String>,
}

impl Inputs {
    /// The contract's names of the files that are not here.
    pub fn missing(&self) -> Vec<String> {
        let files = [
            ("module.mlirbc", self.module.is_some()),
            ("compile_options.pb", self.options.is_some()),
            ("config.json", self.config.is_some()),
            ("topology.json", self.topology.is_some()),
        ];
        let absent = files.into_iter().filter(|(_, is_here)| !is_here);
        absent.map(|(name, _)| name.to_owned()).collect()
    }
}
