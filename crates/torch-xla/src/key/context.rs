//! What all the graphs of a process share: the release and the variables.

use whymiss_environment::Environment;
use whymiss_release::Version;
use whymiss_report::{Entry, Flag};

use super::tree;
use crate::about::FRAMEWORK;
use crate::prelude::*;
use crate::read::config::Config;
use crate::releases::{Revisions, Rules};

/// About how many bytes a [`Flag`] takes beside its own text.
const COST_OF_A_FLAG: usize = 320;

#[derive(Clone, Default)]
pub struct Context {
    pub version: Option<Version>,
    /// The entries for the revisions that this release hashes, each with its text.
    pub revisions: Vec<(&'static str, Option<String>)>,
    pub is_spmd: bool,
    pub rank: Option<u32>,
    pub variables: Option<Variables>,
    /// These three follow from the variables. [`Self::shared`] fills them in.
    pub variables_digest: Option<u128>,
    pub variables_entry: Entry,
    pub flags: Rc<Vec<Flag>>,
}

impl Context {
    /// Pasted variables and package lists fill in for what `config.json` does not say.
    pub fn new(config: &Config, pasted: &[Rc<Environment>]) -> Self {
        let listed = |it: &Rc<Environment>| it.packages.get(FRAMEWORK)?.value.text.parse().ok();
        let version = config.version.clone().or(pasted.iter().find_map(listed));
        let rules = Rules::of(version.as_ref());
        let stated = config.git_revs.clone().unwrap_or_default();
        let published = Revisions::published(version.as_ref());
        let torch = (entry::TORCH_REVISION, stated.torch.or(published.torch));
        let mut revisions = Vec::from_iter(rules.hashes_torch_revision.then_some(torch));
        revisions.push((entry::XLA_REVISION, stated.xla.or(published.xla)));
        let mut context = Self {
            version,
            revisions,
            ..Self::default()
        };
        let settings = pasted.iter().flat_map(|it| it.variables.iter());
        let settings = settings.map(|(name, it)| (name.to_owned(), it.value.text.clone()));
        let stated = config.env.clone();
        let mut variables = Variables {
            values: stated.unwrap_or_else(|| Rc::new(settings.collect())),
            rules,
            source: context.source(),
        };
        let is_known = config.env.is_some() || !variables.values.is_empty();
        if config.env.is_none() {
            // A paste may be partial, and is most often from before the import.
            variables.source = Source::Assumed;
            variables.import(&variables.clone());
        }
        context.variables = is_known.then_some(variables);
        context.is_spmd = context.is_on(variables::USE_SPMD);
        context
    }

    /// For the graphs of one process. Its flags may be many, so the budget must have allowed them.
    pub fn shared(mut self) -> Rc<Self> {
        let variables = self.variables.as_ref();
        self.variables_digest = variables.map(Variables::digest);
        self.variables_entry = tree::variables(variables);
        self.flags = Rc::new(variables.map(Variables::flags).unwrap_or_default());
        Rc::new(self)
    }

    pub fn rules(&self) -> &'static Rules {
        Rules::of(self.version.as_ref())
    }

    /// The source of whatever is computed under its rules.
    pub fn source(&self) -> Source {
        match self.version {
            Some(_) => Source::Recomputed,
            None => Source::Assumed,
        }
    }

    /// The library takes an unset variable for an empty one.
    pub fn variable(&self, name: &str) -> &str {
        self.variables.as_ref().map_or("", |it| it.get(name))
    }

    pub fn is_on(&self, variable: &str) -> bool {
        !matches!(self.variable(variable), "" | "0" | "false")
    }

    pub fn revision(&self, entry: &str) -> Option<&str> {
        self.revisions.iter().find(|it| it.0 == entry)?.1.as_deref()
    }

    pub fn revision_digests(&self) -> Option<Vec<u128>> {
        let texts = self.revisions.iter().map(|(_, text)| text.as_ref());
        texts.map(|text| text.map(mixer::data)).collect()
    }

    /// The last two digests of the fold, where the release has them.
    pub fn sharding_digests(&self, auto_sharding: bool) -> Vec<u128> {
        let mesh = self.variable(entry::MESH);
        match self.rules().has_donors_and_sharding {
            true => vec![mixer::switch(auto_sharding), mixer::data(mesh)],
            false => Vec::new(),
        }
    }

    /// About how many bytes of it each lookup copies or hashes, with the list of flags.
    pub fn size_in_a_lookup(&self) -> usize {
        let names = self.variables.iter().flat_map(Variables::hashed_names);
        let values = names.chain([entry::MESH]).map(|it| self.variable(it));
        let revisions = self.revisions.iter().filter_map(|it| it.1.as_deref());
        let texts: usize = values.chain(revisions).map(str::len).sum();
        let each = self.variables.iter().cartesian_product(FLAG_VARIABLES);
        texts + each.flat_map(|(it, name)| it.tokens(name)).count() * COST_OF_A_FLAG
    }
}
