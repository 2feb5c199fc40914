//! The names of the variables, options and files that several modules need.

pub const XLA_FLAGS: &str = "XLA_FLAGS";
pub const LIBTPU_INIT_ARGS: &str = "LIBTPU_INIT_ARGS";
pub const HOST_DEVICE_COUNT: &str = "--xla_force_host_platform_device_count";

pub const CACHE_DIR: &str = "jax_compilation_cache_dir";
pub const ENABLE_CACHE: &str = "jax_enable_compilation_cache";
pub const INCLUDE_METADATA: &str = "jax_compilation_cache_include_metadata_in_key";
pub const REMOVE_PARTITIONER: &str = "jax_remove_custom_partitioning_ptr_from_cache_key";
pub const SHARDY: &str = "jax_use_shardy_partitioner";
pub const ORIGINAL_FORM: &str = "jax_use_original_compilation_cache_key_generation";
pub const NUM_CPU_DEVICES: &str = "jax_num_cpu_devices";

pub const TOPOLOGY_FILE: &str = "topology.json";
