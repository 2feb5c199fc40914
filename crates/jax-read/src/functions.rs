//! What the name of a function or a module tells of it.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_ingest::text::phrases::after_any;
use whymiss_model::{Compile, Function, LibraryCall, Owner};
use whymiss_report::{Outcome, Phases};

/// What takes longer is shown by name, and in a log may be the user's function of the same name.
const LONGEST_OPERATION: f64 = 1.0;
/// Outside jit these are compiled like any operation, but hold the user's code.
const CONTROL_FLOW: &[[&str; 2]] = &[
    ["scan", "lax.scan"],
    ["while", "lax.while_loop"],
    ["cond", "lax.cond"],
];

/// `step` for `jit(step)`.
pub fn plain_name(name: &str) -> &str {
    let wrapped = after_any(name, &["jit(", "pjit(", "pmap("]);
    wrapped.and_then(|it| it.strip_suffix(')')).unwrap_or(name)
}

/// The function that a module is named after, as far as its name shows.
pub fn function_of(module: &str) -> &str {
    match after_any(module, &["jit_", "pjit_", "pmap_"]) {
        Some("_lambda_" | "_lambda") => "<lambda>",
        name => name.unwrap_or(module),
    }
}

pub fn is_operation_name(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> =
        LazyLock::new(|| include_str!("operations.txt").lines().collect());
    // Old releases give many operations the name of one wrapper.
    NAMES.contains(name) || ["fn", "prim_fun", "where"].contains(&name)
}

/// `is_own` says whether the function is JAX's, if the evidence does. The seconds are those of
/// tracing, of lowering, and of compiling or, for a hit, reading.
pub fn compile(
    name: &str,
    is_own: Option<bool>,
    seconds: [Option<f64>; 3],
    end: Outcome,
) -> Compile {
    let [trace_seconds, lower_seconds, last] = seconds;
    let phases = Phases {
        trace_seconds,
        lower_seconds,
        compile_seconds: last.filter(|_| end != Outcome::Hit),
        read_seconds: last.filter(|_| end == Outcome::Hit),
    };
    let flow = CONTROL_FLOW.iter().find(|it| it[0] == name);
    let through = flow.filter(|_| is_own != Some(false)).map(|it| {
        let (package, call) = ("jax".into(), it[1].into());
        Rc::new(LibraryCall { package, call })
    });
    let is_operation = is_own.unwrap_or_else(|| is_operation_name(name));
    let function = Function {
        name: name.into(),
        owner: match through {
            Some(_) => Owner::Library("jax".into()),
            None if is_operation && phases.total() < LONGEST_OPERATION => Owner::Framework,
            None => Owner::User,
        },
        ..Function::default()
    };
    Compile {
        function: Rc::new(function),
        through,
        phases,
        ..Compile::default()
    }
}

/// A sharding as JAX prints it, without the defaults that would hide the rest.
pub fn placement(sharding: &str) -> Rc<str> {
    sharding
        .replace(", memory_kind=device", "")
        .replace(", memory_kind=unpinned_host", "")
        .replace(", axis_types=(Auto,)", "")
        .into()
}
