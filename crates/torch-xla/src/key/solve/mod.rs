//! Runs the fold backwards from printed hashes, to find the parts that are never printed.
//!
//! Some value always solves one equation, so a solution proves nothing. Only agreement does: a
//! value solved from one hash must predict another.

mod prefix;
mod tail;

use whymiss_model::agreed;

pub use self::prefix::{Origin, Prefix, Start};
pub use self::tail::Tail;
use crate::prelude::*;
use crate::read::log::LoneHash;

/// A lookup for each graph of a process.
pub fn solve(context: &Rc<Context>, graphs: Vec<Graph>, lone: &[LoneHash]) -> Vec<GraphLookup> {
    let (prefixes, places) = prefix::find(context, &graphs, lone);
    let mut search = tail::Search::new(context);
    let solve_one = |(graph, place): (Graph, Option<usize>)| {
        let own = place.map(|it| &prefixes[it]);
        let borrowed = match own {
            Some(proved) if proved.source.is_firm() => None,
            _ => likely_prefix(&prefixes, &graph),
        };
        let (prefix, logged) = (
            borrowed.or(own),
            graph.tensors.map(|it| (it, Source::Logged)),
        );
        let candidates = || prefix.iter().flat_map(|it| it.after_roots(&graph));
        let certainty = prefix.map(|it| it.certainty());
        let one = logged.or_else(|| candidates().next().zip(certainty));
        let tail = one.and_then(|(tensors, source)| {
            Some((search.find(&graph, tensors)?, source.max(Source::Inferred)))
        });
        let mut tensors = logged.or_else(|| agreed(candidates()).zip(certainty));
        let mut prefix = prefix.cloned();
        // A borrowed prefix is proved only if the fold reaches the key from it.
        let is_in_doubt = borrowed.is_some() && graph.roots.is_some() && tail.is_none();
        if is_in_doubt && let Some(prefix) = &mut prefix {
            Rc::make_mut(prefix).source = Source::Assumed;
            tensors = tensors.map(|(it, _)| (it, Source::Assumed));
        }
        let mut lookup = GraphLookup::new(context, graph);
        (lookup.prefix, lookup.tensors, lookup.tail) = (prefix, tensors, tail);
        lookup
    };
    graphs.into_iter().zip(places).map(solve_one).collect()
}

/// For a graph that cannot be tested: the process's one firm prefix for its kind of sync.
fn likely_prefix<'a>(prefixes: &'a [Rc<Prefix>], graph: &Graph) -> Option<&'a Rc<Prefix>> {
    let can_be_tested = graph.roots.is_some() && graph.tensors.is_some();
    let force = graph.force.filter(|_| !can_be_tested)?;
    let fits = |it: &&Rc<Prefix>| it.source.is_firm() && it.force_flag() == Some(force);
    agreed(prefixes.iter().filter(fits).map(|it| it.value()))??;
    prefixes.iter().find(fits)
}
