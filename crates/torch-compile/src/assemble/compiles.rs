//! Makes a compile of each attempt of one process.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_model::{CacheUse, Compile, Difference, Function, Leaf, Owner, Program, Value};
use whymiss_report::{ChangeKind, CompileResult, Phases};

use super::attempts::Attempt;
use crate::guards::traits;
use crate::key::Cache;
use crate::read::Process;
use crate::read::stack::{Call, PYTHON};

pub fn of(attempts: &[Rc<Attempt>], process: &Process, is_trace: bool) -> Vec<Compile> {
    let (mut functions, mut definitions) = (HashMap::new(), HashMap::new());
    let values = Values::of(attempts);
    let compile = |attempt: &Rc<Attempt>| {
        let (call, metrics) = (&attempt.call, attempt.metrics.as_deref());
        if call.resumed().is_none() {
            definitions.insert((call.file.clone(), call.name.clone()), call.clone());
        }
        let whole = call
            .resumed()
            .and_then(|name| definitions.get(&(call.file.clone(), name.into())));
        // One wrapper may serve many functions, and its compiles share one limit.
        let frame = functions.entry((attempt.id.frame, call.file.clone(), call.line));
        let function = frame
            .or_insert_with(|| Rc::new(function(attempt, whole.map(|it| &**it))))
            .clone();
        let stated = attempt
            .failures
            .iter()
            .flat_map(|it| &it.differences)
            .map(|it| values.completed(it, attempt));
        let (result, phases) = (result(attempt, is_trace), phases(attempt));
        Compile {
            function,
            rank: process.rank,
            process: process.pid,
            era: call.era,
            is_remembered: call.is_remembered,
            operations: attempt
                .graph
                .as_ref()
                .map(|it| it.operations.len() as u32)
                .or(attempt.signature.as_ref().map(|_| 0)),
            called_at: call.called_at.clone(),
            through: call.through(),
            start: metrics.and_then(|it| Some(it.start_time_us? / 1e6)),
            savable_seconds: attempt
                .autograd_seconds()
                .map(|it| it + phases.compile_seconds.unwrap_or(0.0)),
            phases,
            result,
            cache: cache_use(attempt, is_trace),
            signature: attempt.signature.clone(),
            stated: Some(Rc::new(Vec::from_iter(stated))).filter(|it| !it.is_empty()),
            entry: Some(attempt.id.number),
            program: program(attempt),
            notes: Some(Rc::new(attempt.clone())),
            ..Compile::default()
        }
    };
    attempts.iter().map(compile).collect()
}

/// `whole` is the function that this frame resumes, if its start was seen.
fn function(attempt: &Attempt, whole: Option<&Call>) -> Function {
    let call = &attempt.call;
    let defined_at = whole.unwrap_or(call).place();
    let frame = attempt.id.frame as u32;
    let is_skipped = attempt
        .metrics
        .as_ref()
        .is_some_and(|it| it.has_guarded_code == Some(false));
    let owner = match &call.library {
        // Dynamo looks at every frame that runs after a graph break.
        Some(package) if is_skipped || &**package == PYTHON => Owner::Framework,
        Some(package) => Owner::Library(package.clone()),
        None => Owner::User,
    };
    Function {
        name: call.resumed().map_or(call.name.clone(), Into::into),
        part: (call.resumed().is_some() || defined_at.is_none()).then_some(frame),
        form: None,
        defined_at,
        owner,
    }
}

fn result(attempt: &Attempt, is_trace: bool) -> CompileResult {
    match &attempt.metrics {
        _ if attempt.limit.is_some() => CompileResult::GaveUp,
        None if is_trace => CompileResult::Unfinished,
        Some(metrics) if metrics.fail_type.is_some() => CompileResult::Failed,
        _ if attempt.is_served_by(Cache::Autograd) || attempt.is_served_by(Cache::FxGraph) => {
            CompileResult::Served
        }
        _ => CompileResult::Compiled,
    }
}

fn cache_use(attempt: &Attempt, is_trace: bool) -> CacheUse {
    match attempt.graph {
        _ if !is_trace => CacheUse::MaybeDeclined,
        _ if attempt.lookups.iter().any(|it| !it.state.is_bypass()) => CacheUse::Present,
        Some(_) => CacheUse::Absent,
        None => CacheUse::Declined,
    }
}

fn phases(attempt: &Attempt) -> Phases {
    let Some(metrics) = &attempt.metrics else {
        return Phases::default();
    };
    let times = [
        metrics.duration_us,
        metrics.aot_autograd_cumulative_compile_time_us,
        metrics.inductor_cumulative_compile_time_us,
    ];
    let [all, backend, inductor] = times.map(|it| it.unwrap_or(0.0) / 1e6);
    let (lower, inductor) = (
        backend - inductor,
        inductor + attempt.backward_seconds.unwrap_or(0.0),
    );
    let [lower, compile, read] =
        match [Cache::Autograd, Cache::FxGraph].map(|it| attempt.is_served_by(it)) {
            [true, _] => [0.0, 0.0, lower + inductor],
            [_, true] => [lower, 0.0, inductor],
            _ => [lower, inductor, 0.0],
        };
    let [trace_seconds, lower_seconds, compile_seconds, read_seconds] =
        [all - backend, lower, compile, read].map(|it| Some(it).filter(|&it| it > 0.0));
    Phases {
        trace_seconds,
        lower_seconds,
        compile_seconds,
        read_seconds,
    }
}

/// Training and evaluation may have one graph, which AOTAutograd then treats in two ways.
fn program(attempt: &Attempt) -> Option<u64> {
    let leaves = attempt
        .signature
        .as_ref()?
        .leaves
        .iter()
        .filter(|it| !it.has(traits::FUNCTION));
    let modes =
        leaves.filter_map(|it| Some(&it.plain().filter(|it| it.kind == ChangeKind::Mode)?.shown));
    Some(Program::outline_of([
        attempt.graph.as_ref()?.digest,
        Program::outline_of(modes),
    ]))
}

/// A reason gives the earlier compile's value only. This one's shows in the reasons of a later one.
struct Values<'a> {
    /// By frame and path, then by compile.
    known: HashMap<(u64, &'a str), HashMap<u32, &'a Rc<Leaf>>>,
}

impl<'a> Values<'a> {
    fn of(attempts: &'a [Rc<Attempt>]) -> Self {
        let mut known = HashMap::<_, HashMap<_, _>>::new();
        for attempt in attempts {
            for it in attempt.failures.iter().flat_map(|it| &it.differences) {
                known
                    .entry((attempt.id.frame, &*it.path))
                    .or_default()
                    .extend(it.against.zip(it.sides[0].as_ref()));
            }
        }
        Self { known }
    }

    fn completed(&self, difference: &Difference, attempt: &Attempt) -> Difference {
        let mut difference = difference.clone();
        if let [Some(old), new @ None] = &mut difference.sides {
            let known = &self.known[&(attempt.id.frame, &*difference.path)];
            let unknown = || {
                Rc::new(Leaf::new(
                    old.path.clone(),
                    Value::plain(difference.kind, "something else"),
                ))
            };
            *new = Some(match known.get(&attempt.id.number) {
                Some(&own) => own.clone(),
                // The values that are known already show that it changes.
                None if known.len() > 1 => old.clone(),
                None => unknown(),
            });
        }
        difference
    }
}
