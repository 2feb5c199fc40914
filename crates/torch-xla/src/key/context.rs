//! What all the graphs of a process share: the release and the variables.

use std::rc::Rc;

use whymiss_environment::Environment;
use whymiss_release::Version;
use whymiss_report::Source;

use super::entry;
use super::variables::Variables;
use crate::about::FRAMEWORK;
use crate::mixer;
use crate::read::config::Config;
use crate::releases::{Revisions, Rules};

#[derive(Clone)]
pub struct Context {
    pub version: Option<Version>,
    pub rules: &'static Rules,
    pub revisions: Revisions,
    pub variables: Option<Variables>,
    pub is_spmd: bool,
}

impl Context {
    /// Pasted variables and package lists fill in for what `config.json` does not say.
    pub fn new(config: Option<&Config>, pasted: &[Rc<Environment>]) -> Self {
        let listed = || {
            pasted
                .iter()
                .find_map(|it| it.packages.get(FRAMEWORK)?.value.text.parse().ok())
        };
        let version: Option<Version> = config.and_then(|it| it.version.clone()).or_else(listed);
        let rules = Rules::of(version.as_ref());
        let stated = config.map(|it| it.revisions.clone()).unwrap_or_default();
        let published = version
            .as_ref()
            .map(Revisions::published)
            .unwrap_or_default();
        let source = version
            .as_ref()
            .map_or(Source::Assumed, |_| Source::Recomputed);
        let variables = match config.and_then(|it| it.env.clone()) {
            Some(env) => Some(Variables::new(env, rules, source)),
            None => pasted_variables(pasted, rules),
        };
        Self {
            is_spmd: variables
                .as_ref()
                .is_some_and(|it| it.is_on("XLA_USE_SPMD")),
            revisions: Revisions {
                xla: stated.xla.or(published.xla),
                torch: stated.torch.or(published.torch),
            },
            version,
            rules,
            variables,
        }
    }

    /// The entries for the revisions that this release hashes, each with its text.
    pub fn hashed_revisions(&self) -> impl Iterator<Item = (&'static str, Option<&str>)> {
        let torch = (entry::TORCH_REVISION, self.revisions.torch.as_deref());
        let torch = self.rules.hashes_torch_revision.then_some(torch);
        torch
            .into_iter()
            .chain([(entry::XLA_REVISION, self.revisions.xla.as_deref())])
    }

    pub fn revision_digests(&self) -> Option<Vec<u128>> {
        self.hashed_revisions()
            .map(|(_, text)| text.map(mixer::data))
            .collect()
    }

    /// About how many bytes of it each lookup copies or hashes.
    pub fn size_in_a_lookup(&self) -> usize {
        let revisions = self.hashed_revisions().filter_map(|(_, text)| text);
        let texts: usize = revisions.chain([self.mesh()]).map(str::len).sum();
        texts + self.variables.as_ref().map_or(0, Variables::listed_size)
    }

    pub fn mesh(&self) -> &str {
        self.variables.as_ref().map_or("", |it| it.get(entry::MESH))
    }

    /// The last two digests of the fold, where the release has them.
    pub fn sharding_digests(&self, auto_sharding: bool) -> Vec<u128> {
        if self.rules.has_donors_and_sharding {
            vec![mixer::switch(auto_sharding), mixer::data(self.mesh())]
        } else {
            Vec::new()
        }
    }
}

/// A paste may be partial, and is most often from before the import.
fn pasted_variables(pasted: &[Rc<Environment>], rules: &'static Rules) -> Option<Variables> {
    let settings = pasted.iter().flat_map(|it| it.variables.iter());
    let mut values = settings
        .map(|(name, it)| (name.to_owned(), it.value.text.clone()))
        .peekable();
    values.peek()?;
    let mut variables = Variables::new(Rc::new(values.collect()), rules, Source::Assumed);
    variables.import(&variables.clone());
    Some(variables)
}
