//! Gathers the events of each attempt to compile one frame.

use crate::guards::failure::Failure;
use crate::prelude::*;
use crate::read::{Call, Event, Graph, Id, Limit, Metrics, Process};

#[derive(Default)]
pub struct Attempt {
    pub id: Id,
    pub call: Rc<Call>,
    pub release: Option<Rc<str>>,
    /// One for each earlier compile that was tried.
    pub failures: Vec<Failure>,
    pub graph: Option<Rc<Graph>>,
    pub has_backward: bool,
    pub backward_seconds: Option<f64>,
    pub lookups: Vec<Rc<Key>>,
    pub folder: Option<Rc<str>>,
    pub signature: Option<Rc<Signature>>,
    pub limit: Option<Limit>,
    pub metrics: Option<Rc<Metrics>>,
}

/// What a compile was made from.
pub fn attempt_of(compile: &Compile) -> Option<&Attempt> {
    compile.notes()
}

pub fn of(process: &Process, mut has_room: impl FnMut() -> bool) -> Vec<Rc<Attempt>> {
    let (mut attempts, mut places) = (Vec::<Attempt>::new(), HashMap::<Id, usize>::new());
    // Of each frame, the last call and the next number.
    let mut frames = HashMap::<u64, (Rc<Call>, u32)>::new();
    for &(id, ref event) in &process.events {
        let (call, next) = frames.entry(id.frame).or_default();
        let new = |call: &Rc<Call>, number| Attempt {
            id: Id { number, ..id },
            call: call.clone(),
            release: process.release.clone(),
            ..Attempt::default()
        };
        // The attempt that meets the limit does not name its function.
        if let Event::Called(own) = event {
            // A log shows no first compile, and a warning only the last. Their numbers give the others.
            let unseen = (*next..id.number).take_while(|_| !process.is_traced && has_room());
            attempts.extend(unseen.map(|number| new(own, number)));
            (*call, *next) = (own.clone(), id.number.saturating_add(1));
        }
        let is_over = |&at: &usize| match process.is_traced {
            true => attempts[at].metrics.is_some(),
            false => matches!(event, Event::Called(_)),
        };
        let may_begin = matches!(event, Event::Called(_) | Event::Failed(_));
        if may_begin && places.get(&id).is_none_or(is_over) {
            if !has_room() {
                break;
            }
            places.insert(id, attempts.len());
            attempts.push(new(call, id.number));
        }
        if let Some(&at) = places.get(&id) {
            attempts[at].take(event.clone());
        }
    }
    attempts.retain(|it| !it.call.name.is_empty());
    attempts.into_iter().map(Rc::new).collect()
}

impl Attempt {
    fn take(&mut self, event: Event) {
        match event {
            Event::Called(call) => self.call = call,
            Event::Failed(failures) => self.failures = failures,
            Event::Traced(graph) => self.graph = Some(graph),
            Event::HasBackward => self.has_backward = true,
            Event::LookedUp(_) if self.call.is_remembered => {}
            Event::LookedUp(lookup) => self.lookups.push(lookup),
            Event::Folder(folder) if folder.is_empty() => {}
            Event::Folder(folder) => self.folder = Some(folder),
            Event::Guarded(signature) => self.signature = Some(signature),
            Event::MetLimit(Limit { most, is_fatal }) => {
                let most = most.or(self.limit.and_then(|it| it.most));
                self.limit = Some(Limit { most, is_fatal });
            }
            Event::Ended(_) if self.call.is_remembered => self.metrics = Some(Rc::default()),
            Event::Ended(metrics) => self.metrics = Some(metrics),
            Event::CompiledBackward(time) => *self.backward_seconds.get_or_insert(0.0) += time,
        }
    }

    /// What torch gave as its reasons.
    pub fn stated(&self) -> impl Iterator<Item = &Difference> {
        self.failures.iter().flat_map(|it| &it.differences)
    }

    pub fn lookups_in(&self, cache: Cache) -> impl Iterator<Item = &Rc<Key>> {
        self.lookups.iter().filter(move |it| it.cache == cache)
    }

    /// Whether that cache was asked, and had all that it was asked for.
    pub fn is_served_by(&self, cache: Cache) -> bool {
        self.lookups_in(cache).next().is_some() && self.lookups_in(cache).all(|it| it.is_hit())
    }

    /// From AOTAutograd's lookup to Inductor's. What comes before, such as hashing torch, a hit pays too.
    pub fn autograd_seconds(&self) -> Option<f64> {
        let first = |cache| self.lookups_in(cache).next()?.time;
        let inductor = self.metrics.as_ref()?.inductor_cumulative_compile_time_us? / 1e6;
        Some(first(Cache::FxGraph)? - first(Cache::Autograd)? - inductor).filter(|&it| it > 0.0)
    }
}
