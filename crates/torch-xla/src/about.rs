//! What every layer may know of PyTorch/XLA.

use whymiss_model::About;
use whymiss_report::Phases;

pub const FRAMEWORK: &str = "torch_xla";

/// The capture adds the dump and the variables; the log has the hash after the roots.
pub const CAPTURE_COMMAND: &str = "mkdir -p run && TF_CPP_MIN_LOG_LEVEL=0 TF_CPP_VMODULE=xla_graph_executor=5 \
     python whymiss_capture.py -o run/capture.zip train.py 2> run/stderr.log";

pub static TORCH_XLA: About = About {
    id: FRAMEWORK,
    name: "PyTorch/XLA",
    package: FRAMEWORK,
    inputs: &[
        "PyTorch/XLA's IR dumps, logs, metrics, cache listings, HloModuleProtos and config.json",
    ],
    phases: Phases::NAMES,
    is_hashed: true,
    advice_to_store_all: "Call xr.initialize_cache(path) before the first operation.",
    capture_command: CAPTURE_COMMAND,
    advice_for_growth: "",
    ranks_share_keys: true,
    advice_for_ranks: Some(
        "In PyTorch/XLA each process needs its own cache path, and hits only what it wrote there. \
         Call xr.initialize_cache(f\"{path}/rank{xr.global_ordinal()}\") in each, and give a rank \
         the same path, host type and flags in every run.",
    ),
};
