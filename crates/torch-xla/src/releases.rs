//! What differs between releases of torch-xla.

use whymiss_release::{Release, Version};
use whymiss_xla_proto::Rewrite;

#[derive(Clone, Copy)]
pub struct Rules {
    pub since: Release,
    /// Variables that are hashed as plain text, in order.
    pub raw_variables: &'static [&'static str],
    /// Whether donors, auto-sharding and its mesh follow the parameter sequence.
    pub has_donors_and_sharding: bool,
    /// How a user computation is written out before it is hashed.
    pub rewrite: Rewrite,
    pub hashes_torch_revision: bool,
    /// What the import appends to `XLA_FLAGS`.
    pub xla_defaults: &'static [&'static str],
    /// What the import appends to `LIBTPU_INIT_ARGS` on a host with TPU chips.
    pub tpu_defaults: &'static [&'static str],
}

const NO_FAST_MATH: &str = "--xla_cpu_enable_fast_math=false";
const KEEP_CONVERSIONS: &str = "--xla_gpu_simplify_all_fp_conversions=false";
const PARALLELISM: &str = "--xla_gpu_force_compilation_parallelism=8";
const RERUN: &str = "--xla_latency_hiding_scheduler_rerun=1";
const ALL_GATHER: &str = "--xla_tpu_prefer_async_allgather_to_allreduce=true";
const NO_FLASH_ATTENTION: &str = "--xla_tpu_enable_flash_attention=false";
const PLAIN_BARRIER: &str = "--xla_tpu_use_enhanced_launch_barrier=false";

const V2_2: Rules = Rules {
    since: Release::new(2, 2, 0),
    raw_variables: &["TPU_MEGACORE"],
    has_donors_and_sharding: false,
    rewrite: Rewrite {
        blank_metadata: false,
        sort_maps: false,
        highest_module_field: 19,
        highest_computation_field: 8,
        highest_instruction_field: 89,
    },
    hashes_torch_revision: false,
    xla_defaults: &[NO_FAST_MATH, KEEP_CONVERSIONS, PARALLELISM],
    tpu_defaults: &[RERUN],
};
const V2_3: Rules = Rules {
    since: Release::new(2, 3, 0),
    has_donors_and_sharding: true,
    tpu_defaults: &[RERUN, ALL_GATHER],
    ..V2_2
};
const V2_4: Rules = Rules {
    since: Release::new(2, 4, 0),
    raw_variables: &["TPU_MEGACORE", "XLA_HLO_DEBUG", "XLA_IR_DEBUG"],
    xla_defaults: &[NO_FAST_MATH, PARALLELISM],
    ..V2_3
};
const V2_5: Rules = Rules {
    since: Release::new(2, 5, 0),
    tpu_defaults: &[RERUN, ALL_GATHER, NO_FLASH_ATTENTION],
    ..V2_4
};
const V2_6: Rules = Rules {
    since: Release::new(2, 6, 0),
    rewrite: Rewrite {
        blank_metadata: true,
        sort_maps: true,
        highest_instruction_field: 91,
        ..V2_5.rewrite
    },
    ..V2_5
};
const V2_8: Rules = Rules {
    since: Release::new(2, 8, 0),
    hashes_torch_revision: true,
    tpu_defaults: &[PLAIN_BARRIER, RERUN, ALL_GATHER, NO_FLASH_ATTENTION],
    ..V2_6
};
const V2_9: Rules = Rules {
    since: Release::new(2, 9, 0),
    xla_defaults: &[NO_FAST_MATH],
    rewrite: Rewrite {
        highest_module_field: 20,
        ..V2_8.rewrite
    },
    ..V2_8
};

const TABLE: &[Rules] = &[V2_2, V2_3, V2_4, V2_5, V2_6, V2_8, V2_9];
const FIRST_UNREAD: Release = Release::new(2, 10, 0);

pub const TPU_V5_DEFAULTS: &[&str] = &[
    "--xla_enable_async_all_gather=true",
    "--xla_enable_async_collective_permute=true",
];

/// The same in every release.
pub const IGNORED_FLAGS: &[&str] = &[
    "--xla_dump_compress_protos",
    "--xla_dump_disable_metadata",
    "--xla_dump_fusion_visualization",
    "--xla_dump_hlo_as_dot",
    "--xla_dump_hlo_as_html",
    "--xla_dump_hlo_as_long_text",
    "--xla_dump_hlo_as_proto",
    "--xla_dump_hlo_as_text",
    "--xla_dump_hlo_as_url",
    "--xla_dump_hlo_module_re",
    "--xla_dump_hlo_pass_re",
    "--xla_dump_hlo_pipeline_re",
    "--xla_dump_hlo_snapshots",
    "--xla_dump_include_timestamp",
    "--xla_dump_max_hlo_modules",
    "--xla_dump_module_metadata",
    "--xla_dump_to",
    "--xla_force_host_platform_device_count",
    "--xla_tpu_sdc_checker_enable_sdc_event_callbacks",
    "--xla_tpu_sdc_checker_streamz_metric",
];

impl Rules {
    /// The newest rules serve a release that is newer or not known.
    pub fn of(version: Option<&Version>) -> &'static Self {
        let serves = |rules: &&Self| version.is_none_or(|it| rules.since <= it.release());
        TABLE.iter().rfind(serves).unwrap_or(&TABLE[0])
    }
}

pub fn is_covered(version: &Version) -> bool {
    (TABLE[0].since..FIRST_UNREAD).contains(&version.release())
}

/// The commits that a wheel was built from.
#[derive(Clone, Default, serde::Deserialize)]
pub struct Revisions {
    pub xla: Option<String>,
    pub torch: Option<String>,
}

impl Revisions {
    /// Empty for a nightly or a local build, whose version has a suffix.
    pub fn published(version: Option<&Version>) -> Self {
        let number = version.map(|it| it.as_str().trim_end_matches("+libtpu"));
        let mut rows = include_str!("revisions.txt").lines();
        let row = rows.find_map(|row| row.strip_prefix(number?)?.strip_prefix(' '));
        let (xla, torch) = row.and_then(|it| it.split_once(' ')).unzip();
        let [xla, torch] = [xla, torch].map(|it| it.map(str::to_owned));
        Self { xla, torch }
    }
}
