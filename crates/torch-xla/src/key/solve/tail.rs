//! What follows the roots. It is never printed, so it is guessed, and kept if it gives the key.

use std::collections::HashMap;

use crate::prelude::*;

/// Each is about a tenth of a microsecond.
const MAX_STEPS: usize = 400_000;
const MAX_STEPS_FOR_ONE_GRAPH: usize = 150_000;
/// What it costs to begin a search, in steps.
const OPENING_STEPS: usize = 200;
const MAX_INPUTS_SEARCHED: usize = 64;
/// Every list of donors among this many first parameters is tried.
const MAX_DONORS: usize = 16;

#[derive(Clone, Default)]
pub struct Tail {
    /// For each input node, the number of the buffer behind it.
    pub sequence: Vec<usize>,
    pub donors: Vec<usize>,
    pub auto_sharding: bool,
}

impl Tail {
    /// Every input with a buffer of its own, and none donated.
    pub fn plain(graph: &Graph) -> Option<Self> {
        let count = graph.ir.as_ref().map(|ir| ir.inputs.len());
        let logged = graph.input_count.filter(|&it| it <= MAX_INPUTS_SEARCHED);
        Some(Self {
            sequence: (0..count.or(logged)?).collect(),
            ..Self::default()
        })
    }

    /// Scalars of equal value share a buffer, and a dump does not show values.
    pub fn is_likely_plain(graph: &Graph) -> bool {
        let inputs = graph.ir.iter().flat_map(|ir| &ir.inputs);
        inputs.filter(|shape| is_scalar(shape)).count() <= 1
    }

    /// What it folds into the running hash, in order.
    pub fn digests(&self, context: &Context) -> Vec<u128> {
        let mut digests = vec![mixer::list(&self.sequence)];
        digests.extend((!self.donors.is_empty()).then(|| mixer::list(&self.donors)));
        digests.extend(context.sharding_digests(self.auto_sharding));
        digests
    }
}

/// The searches of one process, which share a budget.
pub struct Search<'a> {
    context: &'a Context,
    steps_left: usize,
    /// The digest of each list of donors, with the list as a set of bits.
    donor_lists: HashMap<u128, usize>,
    numbers: Vec<u128>,
}

/// What the tail of one graph must fit.
struct Goal<'a> {
    inputs: Vec<&'a str>,
    buffer_count: Option<usize>,
    tensors: u128,
    /// The running hashes before auto-sharding that lead to the key, and with which setting.
    targets: Vec<(u128, bool)>,
}

/// The start of a parameter sequence.
#[derive(Default)]
struct Guess<'a> {
    sequence: Vec<usize>,
    /// The shape of each buffer so far.
    buffers: Vec<&'a str>,
    /// How many were tried before it.
    steps: usize,
}

impl<'a> Search<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            steps_left: MAX_STEPS,
            donor_lists: HashMap::from([(mixer::EMPTY_LIST, 0)]),
            numbers: (0..MAX_INPUTS_SEARCHED).map(mixer::number).collect(),
        }
    }

    pub fn find(&mut self, graph: &Graph, tensors: u128) -> Option<Tail> {
        let (key, plain) = (graph.key?, Tail::plain(graph));
        let gives_key = |tail: &Tail| mixer::fold(tensors, tail.digests(self.context)) == key;
        if plain.as_ref().is_some_and(gives_key) {
            return plain;
        }
        self.steps_left = self.steps_left.checked_sub(OPENING_STEPS)?;
        let targets = [false, true].into_iter().flat_map(|is_on| {
            let digests = self.context.sharding_digests(is_on);
            let states = mixer::peel(vec![key], &digests, &mut { usize::MAX });
            states.into_iter().map(move |state| (state, is_on))
        });
        let ir = graph.ir.as_ref().filter(|ir| !ir.is_hlo);
        let mut goal = Goal {
            inputs: Vec::new(),
            buffer_count: ir.and(graph.input_count),
            tensors,
            targets: targets.collect(),
        };
        let known = plain.map(|it| it.sequence.len());
        let counts = known.map_or(0..=MAX_DONORS, |count| count..=count);
        let mut counts = counts.filter(|&count| count <= MAX_INPUTS_SEARCHED);
        counts.find_map(|count| {
            let shape = |input: usize| ir.map_or("", |ir| &ir.inputs[input]);
            goal.inputs = (0..count).map(shape).collect();
            self.learn_donor_lists(goal.buffer_count.unwrap_or(count));
            let mut guess = Guess::default();
            let found = self.extend(&goal, &mut guess, mixer::EMPTY_LIST);
            self.steps_left -= guess.steps;
            found
        })
    }

    fn learn_donor_lists(&mut self, parameters: usize) {
        if !self.context.rules().has_donors_and_sharding {
            return;
        }
        let known = self.donor_lists.len().ilog2() as usize;
        for donor in known..parameters.min(MAX_DONORS) {
            for (digest, set) in self.donor_lists.clone() {
                let longer = mixer::combine(digest, self.numbers[donor]);
                self.donor_lists.insert(longer, set | 1 << donor);
            }
        }
    }

    /// Tries every way to go on from a guess, whose digest is given.
    fn extend<'b>(&self, goal: &Goal<'b>, guess: &mut Guess<'b>, digest: u128) -> Option<Tail> {
        let allowed = self.steps_left.min(MAX_STEPS_FOR_ONE_GRAPH);
        guess.steps = Some(guess.steps + 1).filter(|&it| it <= allowed)?;
        let (done, known) = (guess.sequence.len(), guess.buffers.len());
        let reachable = known..=known + goal.inputs.len() - done;
        if goal.buffer_count.is_some_and(|it| !reachable.contains(&it)) {
            return None;
        }
        let Some(&shape) = goal.inputs.get(done) else {
            return self.complete(goal, &guess.sequence, digest);
        };
        let lowest = if is_scalar(shape) { 0 } else { known };
        guess.buffers.push(shape);
        (lowest..=known).rev().find_map(|buffer| {
            guess.buffers.get(buffer).filter(|it| **it == shape)?;
            guess.sequence.push(buffer);
            let found = self.extend(goal, guess, mixer::combine(digest, self.numbers[buffer]));
            guess.sequence.pop();
            guess.buffers.truncate(known);
            found
        })
    }

    /// The donors' digest follows from the rest, so it is looked up and not tried.
    fn complete(&self, goal: &Goal, sequence: &[usize], digest: u128) -> Option<Tail> {
        let state = mixer::combine(goal.tensors, digest);
        goal.targets.iter().find_map(|&(target, auto_sharding)| {
            let listed = self.donor_lists.get(&mixer::digest_between(state, target));
            let set = if state == target { 0 } else { *listed? };
            Some(Tail {
                sequence: sequence.to_vec(),
                donors: (0..MAX_DONORS).filter(|it| set >> it & 1 == 1).collect(),
                auto_sharding,
            })
        })
    }
}

fn is_scalar(shape: &str) -> bool {
    shape.ends_with("[]")
}
