//! Makes a compile of each attempt of one process.

use whymiss_model::{CacheUse, Function, LibraryCall};
use whymiss_report::Phases;

use crate::prelude::*;
use crate::read::stack::PYTHON;
use crate::read::{Call, Process};

/// The values that reasons give: by frame and path, then by compile.
type Values<'a> = HashMap<(u64, &'a str), HashMap<u32, &'a Rc<Leaf>>>;

pub fn of(attempts: &[Rc<Attempt>], process: &Process) -> Vec<Compile> {
    let (mut functions, mut definitions) = (HashMap::new(), HashMap::new());
    let (mut values, mut compiles) = (Values::new(), Vec::new());
    for attempt in attempts {
        for it in attempt.stated() {
            let known = values.entry((attempt.id.frame, &it.path)).or_default();
            known.extend(it.against.zip(it.sides[0].as_ref()));
        }
    }
    for attempt in attempts {
        let (call, metrics) = (&*attempt.call, attempt.metrics.as_deref());
        if call.resumed().is_none() {
            definitions.insert((&call.file, &*call.name), call);
        }
        let whole = definitions.get(&(&call.file, call.resumed().unwrap_or(&call.name)));
        // One wrapper may serve many functions, and its compiles share one limit.
        let frame = functions.entry((attempt.id.frame, &call.file, call.line));
        let function = frame.or_insert_with(|| Rc::new(function(attempt, whole.unwrap_or(&call))));
        let stated = Vec::from_iter(attempt.stated().map(|it| completed(it, attempt, &values)));
        let operations = attempt.graph.as_ref().map(|it| it.operations.len() as u32);
        let (through, phases) = (call.through.clone(), phases(attempt).unwrap_or_default());
        let inductor_seconds = phases.compile_seconds.unwrap_or(0.0);
        compiles.push(Compile {
            function: function.clone(),
            rank: process.rank,
            process: process.pid,
            era: call.era,
            is_remembered: call.is_remembered,
            operations: operations.or(attempt.signature.as_ref().map(|_| 0)),
            called_at: call.called_at.clone(),
            through: through.map(|[package, call]| Rc::new(LibraryCall { package, call })),
            start: metrics.and_then(|it| Some(it.start_time_us? / 1e6)),
            savable_seconds: attempt.autograd_seconds().map(|it| it + inductor_seconds),
            phases,
            result: result(attempt, process),
            cache: cache_use(attempt, process),
            signature: attempt.signature.clone(),
            stated: (!stated.is_empty()).then(|| Rc::new(stated)),
            entry: Some(attempt.id.number),
            program: program(attempt),
            notes: Some(attempt.clone()),
            ..Compile::default()
        });
    }
    compiles
}

/// `whole` is the function that this frame resumes, if its start was seen, and else the frame itself.
fn function(attempt: &Attempt, whole: &Call) -> Function {
    let (call, metrics, defined_at) = (&attempt.call, attempt.metrics.as_ref(), whole.place());
    let is_skipped = metrics.is_some_and(|it| it.has_guarded_code == Some(false));
    Function {
        name: call.resumed().map_or(call.name.clone(), Into::into),
        part: (call.resumed().is_some() || defined_at.is_none()).then_some(attempt.id.frame as u32),
        form: None,
        defined_at,
        owner: match &call.library {
            // Dynamo looks at every frame that runs after a graph break.
            Some(package) if is_skipped || &**package == PYTHON => Owner::Framework,
            Some(package) => Owner::Library(package.clone()),
            None => Owner::User,
        },
    }
}

fn result(attempt: &Attempt, process: &Process) -> CompileResult {
    match &attempt.metrics {
        _ if attempt.limit.is_some() => CompileResult::GaveUp,
        None if process.is_traced => CompileResult::Unfinished,
        Some(metrics) if metrics.fail_type.is_some() => CompileResult::Failed,
        _ if Cache::BOTH.iter().any(|&it| attempt.is_served_by(it)) => CompileResult::Served,
        _ => CompileResult::Compiled,
    }
}

fn cache_use(attempt: &Attempt, process: &Process) -> CacheUse {
    match attempt.graph {
        _ if !process.is_traced => CacheUse::MaybeDeclined,
        _ if attempt.lookups.iter().any(|it| !it.is_bypass()) => CacheUse::Present,
        Some(_) => CacheUse::Absent,
        None => CacheUse::Declined,
    }
}

fn phases(attempt: &Attempt) -> Option<Phases> {
    let metrics = attempt.metrics.as_ref()?;
    let seconds = |microseconds: Option<f64>| microseconds.unwrap_or(0.0) / 1e6;
    let backend = seconds(metrics.aot_autograd_cumulative_compile_time_us);
    let forward = seconds(metrics.inductor_cumulative_compile_time_us);
    let inductor = forward + attempt.backward_seconds.unwrap_or(0.0);
    let [lower, compile, read] = match Cache::BOTH.map(|it| attempt.is_served_by(it)) {
        [true, _] => [0.0, 0.0, backend - forward + inductor],
        [_, true] => [backend - forward, 0.0, inductor],
        // A back end other than Inductor, such as aot_eager, has a backward pass too.
        _ if forward == 0.0 => [backend + inductor, 0.0, 0.0],
        _ => [backend - forward, inductor, 0.0],
    };
    let positive = |seconds: f64| (seconds > 0.0).then_some(seconds);
    Some(Phases {
        trace_seconds: positive(seconds(metrics.duration_us) - backend),
        lower_seconds: positive(lower),
        compile_seconds: positive(compile),
        read_seconds: positive(read),
    })
}

/// Training and evaluation may have one graph, which AOTAutograd then treats in two ways.
fn program(attempt: &Attempt) -> Option<u64> {
    let (graph, leaves) = (attempt.graph.as_ref()?, &attempt.signature.as_ref()?.leaves);
    let values = leaves.iter().filter(|it| !it.has(traits::FUNCTION));
    let modes = values.filter_map(|it| it.plain().filter(|it| it.kind == ChangeKind::Mode));
    let modes = Program::outline_of(modes.map(|it| &it.shown));
    Some(Program::outline_of([graph.digest, modes]))
}

/// A reason gives the earlier compile's value only. This one's shows in the reasons of a later one.
fn completed(difference: &Difference, attempt: &Attempt, values: &Values) -> Difference {
    let mut difference = difference.clone();
    if let [Some(old), new @ None] = &mut difference.sides {
        let known = &values[&(attempt.id.frame, &*difference.path)];
        let unknown = || Value::plain(difference.kind, "something else");
        *new = Some(match known.get(&attempt.id.number) {
            Some(&own) => own.clone(),
            // The values that are known already show that it changes.
            None if known.len() > 1 => old.clone(),
            None => Rc::new(Leaf::new(old.path.clone(), unknown())),
        });
    }
    difference
}
