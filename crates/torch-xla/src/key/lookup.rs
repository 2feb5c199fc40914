//! All that is known of one graph.

use super::solve::{Origin, Prefix, Tail};
use crate::prelude::*;

#[derive(Clone)]
pub struct GraphLookup {
    pub context: Rc<Context>,
    pub graph: Graph,
    pub key_source: Source,
    pub prefix: Option<Rc<Prefix>>,
    /// The running hash after the roots.
    pub tensors: entry::Known,
    pub tail: Option<(Tail, Source)>,
}

impl GraphLookup {
    /// With nothing solved for.
    pub fn new(context: &Rc<Context>, graph: Graph) -> Self {
        Self {
            context: context.clone(),
            key_source: graph.key.map_or(Source::Unknown, |_| Source::Logged),
            graph,
            prefix: None,
            tensors: None,
            tail: None,
        }
    }

    pub fn variables(&self) -> Option<&Variables> {
        self.context.variables.as_ref()
    }

    /// The start of the fold, if it is more than a guess.
    pub fn firm_prefix(&self) -> Option<&Prefix> {
        self.prefix.as_deref().filter(|it| it.source.is_firm())
    }

    /// The same for its end.
    pub fn firm_tail(&self) -> Option<&Tail> {
        let (tail, source) = self.tail.as_ref()?;
        source.is_firm().then_some(tail)
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        let starts = self.prefix.iter().flat_map(|it| &it.candidates);
        starts.filter_map(|start| start.origin)
    }

    pub fn force(&self) -> Option<bool> {
        let solved = self.prefix.as_ref().and_then(|it| it.force_flag());
        solved.or(self.graph.force)
    }

    /// The inputs that would complete the key.
    pub fn missing(&self) -> Vec<String> {
        let has_variables = self.context.variables_entry.source.is_firm();
        let has_config = self.context.version.is_some() && has_variables;
        let is_past_roots = self.tensors.is_some_and(|(_, source)| source.is_firm());
        let has_log = is_past_roots && self.graph.outcome != Outcome::Unknown;
        let inputs = [
            ("config.json", has_config),
            ("the IR dump", self.graph.roots.is_some()),
            ("the verbose log", has_log),
        ];
        let missing = inputs.into_iter().filter(|(_, is_there)| !is_there);
        missing.map(|(name, _)| name.to_owned()).collect()
    }
}
