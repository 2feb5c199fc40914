use super::arrays;
use crate::prelude::*;

cause! {
    id: "operation-given-new-function",
    severity: Cause,
    title: "An operation outside jit is given a new function",
    explanation: "odeint, cg, jnp.piecewise, pure_callback and the like compile the function that \
        they are given. Outside jit, they do so for each new function object.",
    fix: "Put the call inside a function that is jitted once, and pass that the values that change.",
}

/// One call may compile an operation for a function, and again for its derivative.
const MIN_FUNCTIONS: usize = 3;

/// One for each line of the user's.
pub fn detect(operations: &[&Compile]) -> Vec<Finding> {
    let given = operations
        .iter()
        .copied()
        .filter(|it| function(it).is_some());
    let lines = grouped(given, |it| (it.process, it.era, &it.called_at));
    lines.into_iter().filter_map(of_line).collect()
}

fn of_line(compiles: Vec<&Compile>) -> Option<Finding> {
    // Programs of other sizes are other functions, which one line may well be handed in turn.
    let mut alike = grouped(compiles, |it| {
        (&it.function.name, it.operations, Vec::from_iter(arrays(it)))
    });
    alike.retain(|all| all.iter().map(|it| function(it)).unique().count() >= MIN_FUNCTIONS);
    let (first, times) = (alike.first()?[0], words::times(alike[0].len()));
    let (name, call) = (&first.function.name, &first.through.as_ref()?.call);
    let repeats = || alike.iter().flat_map(|all| all[1..].iter().copied());
    let finding = CAUSE.finding(format!(
        "{name} compiled {times}: {call} runs outside jit, and has a new function to compile each time."
    ));
    let finding = finding.seconds(Some(repeats().map(Compile::seconds).sum()));
    Some(finding.called_at(first).of_compiles(repeats()))
}

fn function(operation: &Compile) -> Option<&str> {
    let first = operation.signature.as_ref()?.leaves.first()?.plain()?;
    (first.kind == ChangeKind::Function).then_some(&first.shown)
}
