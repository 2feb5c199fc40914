//! The messages that JAX logs, in every release's wording. A new message is one row.

use std::sync::LazyLock;

use whymiss_ingest::text::grammar::Grammar;

use super::message::{Kind, Message};

#[rustfmt::skip]
const MESSAGES: &[(Kind, &str)] = &[
    (Kind::Digest, "[get_cache_key] hash of serialized {entry}: {digest}"),
    (Kind::Cumulative, "[get_cache_key] hash after serializing {entry}: {digest}"),
    (Kind::IncludedFlag, "Including [XLA flag in] cache key: {flag}"),
    (Kind::ExcludedFlag, "Not including [XLA flag in] cache key: {flag}"),
    (Kind::Traced, "[Finished tracing] {traced} in {number} sec"),
    (Kind::Lowered, "[Finished jaxpr] to MLIR module conversion {function} in {number} sec"),
    (Kind::Finished, "[Finished XLA] compilation of {function} in {number} sec"),
    (Kind::Options, "[get_compile_options]: num_replicas={limit} num_partitions={} device_assignment={devices}"),
    (Kind::ProfileVersion, "[get_compile_options] XLA-AutoFDO profile: using XLA-AutoFDO profile version {number}"),
    (Kind::ProfileVersion, "[get_compile_options] XLA-AutoFDO profile: using JAX XLA profile version {number} from flag"),
    (Kind::AutotuneCache, "[Enabling XLA] autotuning cache at {path}"),
    (Kind::KernelCache, "[Enabling XLA] kernel cache at {path}"),
    (Kind::Compiling, "Compiling {function} for [with global shapes] and types {types} Argument mapping: {shardings}"),
    (Kind::Compiling, "Compiling {function} [with global shapes] and types {types} Argument mapping: {shardings}"),
    (Kind::Hit, "P[ersistent c]ompilation cache hit for {module} with key {key}"),
    (Kind::Miss, "[PERSISTENT C]OMPILATION CACHE MISS for {module} with key {key}"),
    (Kind::FileFound, "Cache hit[ for key]: {key}"),
    (Kind::FileAbsent, "Cache miss[ for key]: {key}"),
    (Kind::SlowEnough, "{module} [took at least] {limit} seconds to compile ({number}s)"),
    (Kind::Writing, "Writing {module} to p[ersistent c]ompilation cache with key {key}"),
    (Kind::TooQuick, "Not writing persistent [cache entry] for {module} because it took < {limit} seconds to compile ({number}s)"),
    (Kind::HostCallbacks, "Not writing persistent [cache entry] for {module} because it uses host callbacks"),
    (Kind::NotProcessZero, "Not writing persistent [cache entry] since process_i"),
    (Kind::NoStoreToWrite, "Not writing persistent [cache entry] with key {key} since cache is disabled"),
    (Kind::TooSmall, "Not writing persistent [cache entry] with key {key} since its size ({number} bytes) is less than threshold ({limit} bytes)"),
    (Kind::TooSmall, "Not writing [cache entry] with key {key} since its size ({number} bytes) is less than threshold ({limit} bytes)"),
    (Kind::TooLarge, "Cache value[ for key] {key} of size {number} bytes exceeds the maximum cache size of {limit} bytes"),
    (Kind::NoStoreToRead, "get_executable_and_time: [cache is disabled]"),
    (Kind::NoStoreToWrite, "put_executable_and_time: [cache is disabled]"),
    (Kind::Inconsistent, "Persistent compilation cache inconsistency[ for key] {key}"),
    (Kind::ReadError, "Error reading persistent compilation [cache entry] for {module}: {text}"),
    (Kind::WriteError, "Error writing persistent compilation [cache entry] for {module}: {text}"),
    (Kind::NoKey, "unable to [generate cache key], skipping the cache: {text}"),
    (Kind::UnsupportedRuntime, "_get_cache: [Unsupported runtime]: {flag}"),
    (Kind::Opened, "Initialized p[ersistent c]ompilation cache at {path}"),
    (Kind::OpeningFailed, "[_initialize_cache]: cache initialization failed"),
    (Kind::Disabled, "_initialize_cache: [cache is disabled]"),
    (Kind::Reset, "[Resetting cache] at"),
    (Kind::Evicted, "Evicting [cache entry] {key}: file size {number} bytes, target cache size {limit} bytes"),
    (Kind::PgleMiss, "[PERSISTENT C]ACHE MISS for PGLE-optimized {module} despite"),
    (Kind::PgleMiss, "[PERSISTENT C]ACHE WRITE with key {key}, this is unexpected"),
    (Kind::OtherMachine, "[Target machine feature] {feature} is not"),
    (Kind::OtherMachine, "Machine type used for [XLA:CPU compilation] doesn't match"),
    (Kind::Starting, "[Initializing backend] {platform}"),
    (Kind::Connecting, "Connecting to [JAX distributed] service on"),
    (Kind::DeviceCount, "PjRt-[IFRT device count]: total={number}, addressable={limit}"),
    (Kind::Ended, "[Clearing JAX backend] caches"),
    (Kind::Other, "Compiling {} devices with args"),
    (Kind::Other, "get_compile_options: no backend supplied"),
    (Kind::Other, "XLA-AutoFDO profile version is 0"),
    (Kind::Other, "unable to hash accelerator config"),
    (Kind::Other, "cache has already been initialized"),
    (Kind::Other, "Cache already previously initialized"),
    (Kind::Other, "PGLE-optimized {} loaded from compilation cache"),
    (Kind::Other, "Explicitly disabling command buffer"),
    (Kind::Other, "Dumped the module to"),
    (Kind::Other, "with FDO profile"),
    (Kind::Other, "Sharing FDO profile"),
    (Kind::Other, "Waiting for FDO profile"),
    (Kind::Other, "fdo profile sharing"),
    (Kind::Other, "compiling and sharing module"),
    (Kind::Other, "Waiting for module:"),
    (Kind::Other, "Autotune config for module"),
    (Kind::Other, "autotune config"),
    (Kind::Other, "dumping autotune for module"),
    (Kind::Other, "waiting for config to be shared"),
];

/// Lines from these are looked at too, so that a message in a new wording is counted.
pub const CACHE_LOGGERS: &[&str] = &["src.compil", "src.cache_key", "src.lru_cache"];

pub static GRAMMAR: LazyLock<Grammar<Message>> = LazyLock::new(|| {
    let mut grammar = Grammar::new(MESSAGES);
    grammar.triggers.extend(CACHE_LOGGERS);
    grammar
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_message_that_makes_an_event_has_a_trigger() {
        for (kind, text) in MESSAGES {
            assert!(*kind == Kind::Other || text.contains('['), "{text}");
        }
    }
}
