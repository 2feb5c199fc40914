//! What the name of a function or a module tells of it.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_model::{Compile, Function, LibraryCall, Owner};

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
    let unwrapped = ["jit", "pjit", "pmap"].iter().find_map(|wrapper| {
        name.strip_prefix(wrapper)?
            .strip_prefix('(')?
            .strip_suffix(')')
    });
    unwrapped.unwrap_or(name)
}

/// The function that a module is named after, as far as its name shows.
pub fn function_of(module: &str) -> &str {
    match ["jit_", "pjit_", "pmap_"]
        .iter()
        .find_map(|it| module.strip_prefix(it))
    {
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

/// Names a compile whose phases are known. `is_own` says whether the function is JAX's, if the evidence does.
pub fn name(compile: &mut Compile, name: &str, is_own: Option<bool>) {
    let flow = CONTROL_FLOW
        .iter()
        .find(|it| it[0] == name && is_own != Some(false));
    let is_operation =
        is_own.unwrap_or_else(|| is_operation_name(name)) && compile.seconds() < LONGEST_OPERATION;
    let owner = match flow {
        Some(_) => Owner::Library("jax".into()),
        None if is_operation => Owner::Framework,
        None => Owner::User,
    };
    compile.through = flow.map(|it| {
        Rc::new(LibraryCall {
            package: "jax".into(),
            call: it[1].into(),
        })
    });
    compile.function = Rc::new(Function {
        name: name.into(),
        owner,
        ..Function::default()
    });
}

/// A sharding as JAX prints it, without the defaults that would hide the rest.
pub fn placement(sharding: &str) -> Rc<str> {
    let defaults = [
        ", memory_kind=device",
        ", memory_kind=unpinned_host",
        ", axis_types=(Auto,)",
    ];
    defaults
        .iter()
        .fold(sharding.to_owned(), |text, it| text.replace(it, ""))
        .into()
}
