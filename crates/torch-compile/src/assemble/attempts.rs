//! Gathers the events of each attempt to compile one frame.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_model::Signature;

use crate::guards::failure::Failure;
use crate::key::Cache;
use crate::read::graph::Graph;
use crate::read::stack::Call;
use crate::read::{Event, Id, Limit, Looked, Metrics, Process};

#[derive(Default)]
pub struct Attempt {
    pub id: Id,
    pub call: Rc<Call>,
    /// One for each earlier compile that was tried.
    pub failures: Vec<Failure>,
    pub graph: Option<Rc<Graph>>,
    pub has_backward: bool,
    pub backward_seconds: Option<f64>,
    pub lookups: Vec<Rc<Looked>>,
    pub folder: Option<Rc<str>>,
    pub signature: Option<Rc<Signature>>,
    pub limit: Option<Limit>,
    pub metrics: Option<Rc<Metrics>>,
}

/// A log shows no first compile, and a warning only the last. Their numbers give the others.
pub fn of(
    process: &Process,
    is_trace: bool,
    mut has_room: impl FnMut() -> bool,
) -> Vec<Rc<Attempt>> {
    let mut attempts = Vec::<Attempt>::new();
    let (mut places, mut frames) = (
        HashMap::<Id, usize>::new(),
        HashMap::<u64, (Rc<Call>, u32)>::new(),
    );
    for (id, event) in &process.events {
        let begins = match event {
            Event::Called(_) | Event::Failed(_) => {
                places.get(id).is_none_or(|&at| match is_trace {
                    true => attempts[at].metrics.is_some(),
                    false => matches!(event, Event::Called(_)),
                })
            }
            _ => false,
        };
        if let Event::Called(call) = event {
            let next = frames
                .insert(id.frame, (call.clone(), id.number.saturating_add(1)))
                .map_or(0, |it| it.1);
            let unseen = (next..id.number)
                .filter(|_| !is_trace)
                .take_while(|_| has_room());
            attempts.extend(unseen.map(|number| Attempt {
                id: Id { number, ..*id },
                call: call.clone(),
                ..Attempt::default()
            }));
        }
        if begins {
            if !has_room() {
                break;
            }
            // The attempt that meets the limit does not name its function.
            let call = frames
                .get(&id.frame)
                .map(|it| it.0.clone())
                .unwrap_or_default();
            places.insert(*id, attempts.len());
            attempts.push(Attempt {
                id: *id,
                call,
                ..Attempt::default()
            });
        }
        if let Some(&at) = places.get(id) {
            attempts[at].take(event.clone());
        }
    }
    attempts
        .into_iter()
        .filter(|it| !it.call.name.is_empty())
        .map(Rc::new)
        .collect()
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
            Event::Folder(folder) => self.folder = Some(folder),
            Event::Guarded(signature) => self.signature = Some(signature),
            Event::MetLimit(limit) => {
                self.limit = Some(Limit {
                    most: limit.most.or(self.limit.and_then(|it| it.most)),
                    ..limit
                })
            }
            Event::Ended(_) if self.call.is_remembered => self.metrics = Some(Rc::default()),
            Event::Ended(metrics) => self.metrics = Some(metrics),
            Event::CompiledBackward(seconds) => {
                *self.backward_seconds.get_or_insert(0.0) += seconds
            }
        }
    }

    pub fn lookups_in(&self, cache: Cache) -> impl Iterator<Item = &Rc<Looked>> {
        self.lookups.iter().filter(move |it| it.cache == cache)
    }

    /// Whether that cache was asked, and had all that it was asked for.
    pub fn is_served_by(&self, cache: Cache) -> bool {
        self.lookups_in(cache).next().is_some()
            && self.lookups_in(cache).all(|it| it.state.is_hit())
    }

    /// From AOTAutograd's lookup to Inductor's. What comes before, such as hashing torch, a hit pays too.
    pub fn autograd_seconds(&self) -> Option<f64> {
        let first = |cache| self.lookups_in(cache).next()?.time;
        let inductor = self.metrics.as_ref()?.inductor_cumulative_compile_time_us? / 1e6;
        Some(first(Cache::FxGraph)? - first(Cache::Autograd)? - inductor).filter(|&it| it > 0.0)
    }
}
