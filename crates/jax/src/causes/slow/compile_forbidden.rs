use crate::prelude::*;

cause! {
    id: "compile-forbidden",
    severity: Cause,
    title: "A server compiled after its warm-up",
    explanation: "A serving stack compiles its buckets at start-up, and can raise an error at any later compile. \
        The error does not say which argument the warm-up lacked.",
    fix: "Start it again with this command, send the same request, and load the log: it shows the shape, dtype or \
        sharding to add to the warm-up.",
}

pub fn finding() -> Finding {
    let finding = CAUSE.finding(
        "A request needed a compile that the warm-up had not made, and the server forbids that.",
    );
    finding.command("JAX_LOG_COMPILES=1 JAX_EXPLAIN_CACHE_MISSES=1 YOUR_COMMAND 2> server.log")
}
