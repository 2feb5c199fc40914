//! What every layer may know of torch.compile.

use whymiss_model::About;

pub const CAPTURE_COMMAND: &str = "whymiss run -o run.zip train.py ARGS";

pub static TORCH_COMPILE: About = About {
    id: "torch_compile",
    name: "torch.compile",
    package: "torch",
    inputs: &[
        "torch.compile's TORCH_TRACE files, recompile logs and warnings, and the hashed bytes of its keys",
    ],
    phases: ["Dynamo tracing", "AOT tracing", "compiling", "reading"],
    is_hashed: true,
    capture_command: CAPTURE_COMMAND,
    advice_to_store_all: "Only the inductor backend has a persistent cache.",
    advice_for_growth: "For repeated layers, compile each with layer.compile(), so that they share one graph.",
    ranks_share_keys: false,
    advice_for_ranks: None,
};
