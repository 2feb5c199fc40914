//! The running hash before the roots. A process has two: one for each value of the force flag.

use whymiss_model::agreed;

use super::Tail;
use crate::prelude::*;
use crate::read::log::LoneHash;

/// Candidates multiply with each root that is peeled, so only the smallest graphs are solved.
const MAX_SOLVED_GRAPHS: usize = 24;
/// Each is about a microsecond.
const MAX_PEELS: usize = 60_000;
/// The other graphs are computed forwards, from prefixes with no more candidates than this.
const MAX_CANDIDATES_TRIED: usize = 12;

#[derive(Clone)]
pub struct Prefix {
    /// The true one is among them.
    pub candidates: Vec<Start>,
    /// `Assumed` if it rests on a guess about the end of the fold that nothing confirms.
    pub source: Source,
    /// What the stack or the log says of the force flag.
    pub force: Option<bool>,
}

#[derive(Clone, Copy)]
pub struct Start {
    pub prefix: u128,
    /// Known only with the revisions.
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub force: bool,
    pub environment: u128,
}

/// A graph's prefix leads through these digests to a hash that was printed.
struct Equation {
    digests: Vec<u128>,
    printed: u128,
}

/// The process's prefixes, and for each graph the place of the one that gives its printed hashes.
pub fn find(
    context: &Context,
    graphs: &[Graph],
    lone: &[LoneHash],
) -> (Vec<Rc<Prefix>>, Vec<Option<usize>>) {
    let forces = lone.iter().map(|it| (it.value, it.is_step.then_some(true)));
    let printed = forces.map(|(value, force)| Prefix::new(&[value], Source::Logged, force));
    let mut prefixes = printed.collect_vec();
    let mut places = vec![None; graphs.len()];
    let mut budget = MAX_PEELS;
    let smallest = smallest(graphs);
    for &(index, graph) in &smallest {
        places[index] = narrow(&mut prefixes, context, graph, usize::MAX);
        if places[index].is_none()
            && let Some(Equation { digests, printed }) = Equation::of(context, graph)
            && let values @ [_, ..] = &mixer::peel(vec![printed], &digests, &mut budget)[..]
        {
            let source = graph.tensors.map_or(Source::Assumed, |_| Source::Inferred);
            places[index] = Some(prefixes.len());
            prefixes.push(Prefix::new(values, source, graph.force));
        }
    }
    // What is left of the lone hashes came from `_get_graph_hash`, and is no prefix.
    for (place, lone) in lone.iter().enumerate() {
        if !lone.is_step && !places.contains(&Some(place)) {
            prefixes[place].candidates.clear();
        }
    }
    if let Some(revisions) = context.revision_digests() {
        let equation = |(_, graph): &(_, &Graph)| Equation::of(context, graph);
        let equations = smallest.iter().filter_map(equation).collect_vec();
        let was_printed = |hash| lone.iter().any(|it| it.value == hash);
        let is_witnessed = |prefix| {
            let graphs = smallest.iter().take(4);
            let mut after_roots = graphs.filter_map(|(_, it)| it.after_roots(prefix));
            was_printed(prefix)
                || after_roots.any(was_printed)
                || equations.iter().any(|it| it.holds_for(prefix))
        };
        let trace = |prefix: &mut Prefix| prefix.trace_origins(&revisions, is_witnessed);
        let twins = prefixes.iter_mut().filter_map(trace).collect_vec();
        prefixes.extend(twins);
    }
    for (graph, place) in graphs.iter().zip(&mut places) {
        *place = place.or_else(|| narrow(&mut prefixes, context, graph, MAX_CANDIDATES_TRIED));
    }
    (prefixes.into_iter().map(Rc::new).collect(), places)
}

/// One graph for each key, with its place: those that are cheapest and safest to solve first.
fn smallest(graphs: &[Graph]) -> Vec<(usize, &Graph)> {
    let all = graphs.iter().enumerate().filter(|it| it.1.roots.is_some());
    all.sorted_by_key(|(_, it)| it.roots.as_deref().map(<[_]>::len))
        .filter(|(_, it)| it.tensors.is_some() || Tail::is_likely_plain(it))
        .unique_by(|(_, it)| it.key)
        .take(MAX_SOLVED_GRAPHS)
        .collect()
}

/// Finds the prefix, of `most` candidates at most, that predicts a graph. Keeps only those that do.
fn narrow(prefixes: &mut [Prefix], context: &Context, graph: &Graph, most: usize) -> Option<usize> {
    let equation = Equation::of(context, graph)?;
    let predicts = |start: &Start| equation.holds_for(start.prefix);
    let fits = |it: &Prefix| it.candidates.len() <= most && it.candidates.iter().any(predicts);
    let (place, prefix) = prefixes.iter_mut().find_position(|it| fits(it))?;
    prefix.candidates.retain(predicts);
    prefix.force = prefix.force.or(graph.force);
    if !graph.repeats_key {
        prefix.source = prefix.source.min(Source::Inferred);
    }
    Some(place)
}

impl Equation {
    fn of(context: &Context, graph: &Graph) -> Option<Self> {
        let mut digests = graph.roots.as_ref()?.to_vec();
        if graph.tensors.is_none() {
            digests.extend(Tail::plain(graph)?.digests(context));
        }
        let printed = graph.tensors.or(graph.key)?;
        Some(Self { digests, printed })
    }

    fn holds_for(&self, prefix: u128) -> bool {
        mixer::fold(prefix, self.digests.iter().copied()) == self.printed
    }
}

impl Prefix {
    fn new(values: &[u128], source: Source, force: Option<bool>) -> Self {
        let start = |prefix, origin| Start { prefix, origin };
        Self {
            candidates: values.iter().map(|&it| start(it, None)).collect(),
            source,
            force,
        }
    }

    /// Solves for its force flag and environment, and returns the prefix of the other flag.
    fn trace_origins(
        &mut self,
        revisions: &[u128],
        is_witnessed: impl Fn(u128) -> bool,
    ) -> Option<Self> {
        let twin = |&Origin { force, environment }: &Origin| {
            let force = !force;
            Origin { force, environment }.start(revisions)
        };
        let mut origins = Vec::new();
        for start in &self.candidates {
            for state in mixer::peel(vec![start.prefix], revisions, &mut { usize::MAX }) {
                origins.extend([true, false].map(|force| {
                    let environment = mixer::digest_between(mixer::switch(force), state);
                    Origin { force, environment }
                }));
            }
        }
        let has_witness = |it: &Origin| is_witnessed(twin(it).prefix);
        if origins.iter().any(has_witness) {
            origins.retain(has_witness);
            self.source = self.source.min(Source::Inferred);
        } else {
            origins.retain(|it| self.force != Some(!it.force));
        }
        if origins.is_empty() {
            return None;
        }
        self.candidates = origins.iter().map(|it| it.start(revisions)).collect();
        Some(Self {
            candidates: origins.iter().map(twin).collect(),
            source: self.certainty(),
            force: None,
        })
    }

    pub fn value(&self) -> Option<u128> {
        agreed(self.candidates.iter().map(|it| it.prefix))
    }

    pub fn force_flag(&self) -> Option<bool> {
        let solved = agreed(self.candidates.iter().map(|it| Some(it.origin?.force)));
        solved.flatten().or(self.force)
    }

    /// The running hash after a graph's roots, for each candidate.
    pub fn after_roots(&self, graph: &Graph) -> impl Iterator<Item = u128> {
        let starts = self.candidates.iter();
        starts.filter_map(|it| graph.after_roots(it.prefix))
    }

    /// The source of whatever is solved or computed from it.
    pub fn certainty(&self) -> Source {
        self.source.max(Source::Inferred)
    }
}

impl Origin {
    /// The running hash after the environment.
    pub fn state(self) -> u128 {
        mixer::combine(mixer::switch(self.force), self.environment)
    }

    pub fn start(self, revisions: &[u128]) -> Start {
        Start {
            prefix: mixer::fold(self.state(), revisions.iter().copied()),
            origin: Some(self),
        }
    }

    pub fn topology(self, variables_digest: u128) -> u128 {
        mixer::digest_between(variables_digest, self.environment)
    }
}
