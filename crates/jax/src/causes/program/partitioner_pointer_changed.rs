use crate::prelude::*;

cause! {
    id: "partitioner-pointer-changed",
    severity: Cause,
    title: "A custom partitioner's address changed",
    explanation: "custom_partitioning puts the address of its callback into the program, and that \
        differs in every process. Libraries of fused kernels often use it.",
    fix: "Call the kernel through shard_map instead of custom_partitioning.",
    steps: &[
        Step::Within(since(0, 4, 34), "it is enough to set JAX_REMOVE_CUSTOM_PARTITIONING_PTR_FROM_CACHE_KEY=true \
            (jax_remove_custom_partitioning_ptr_from_cache_key), and to empty the cache whenever \
            the partitioning code changes."),
    ],
    edits: &[["JAX_REMOVE_CUSTOM_PARTITIONING_PTR_FROM_CACHE_KEY", "true"]],
    supersedes: &[&crate::causes::forecasts::pointer_in_key::CAUSE],
}

pub fn finding() -> Finding {
    CAUSE.finding(
        "The program holds a custom partitioner's address, which differs in every process.",
    )
}
