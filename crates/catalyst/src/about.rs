//! What every layer may know of Catalyst.

use whymiss_model::About;
use whymiss_report::Phases;

pub const FRAMEWORK: &str = "catalyst";
pub const CAPTURE_COMMAND: &str = "python whymiss_capture.py -o run.zip circuit.py";

pub static CATALYST: About = About {
    id: FRAMEWORK,
    name: "Catalyst",
    package: FRAMEWORK,
    inputs: &["Catalyst's recorded lookups"],
    phases: Phases::NAMES,
    is_hashed: false,
    advice_to_store_all: "Its cache lasts for one lowering.",
    capture_command: CAPTURE_COMMAND,
    advice_for_growth: "",
    ranks_share_keys: true,
    advice_for_ranks: None,
};
