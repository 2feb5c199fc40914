use whymiss_model::prelude::*;

use crate::read::events::Recording;
use crate::releases;

cause! {
    id: "catalyst-release-not-covered",
    severity: Warning,
    title: "A Catalyst release that is not covered",
    explanation: "The parts of the key are known for Catalyst 0.11 to 0.15. The nearest of those \
        is used.",
    fix: "Hits, misses and collisions are as recorded; take the parts of the key and the replay as \
        a guide only.",
    affects: "Catalyst before 0.11 and after 0.15",
}

pub fn detect(recording: &Recording) -> Option<Finding> {
    let version = recording.version.as_ref()?;
    let summary = format!("The key of Catalyst {version} is not known.");
    (!releases::is_covered(version)).then(|| CAUSE.finding(summary))
}
