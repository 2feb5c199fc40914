use whymiss_model::prelude::*;

use crate::about::CAPTURE_COMMAND;
use crate::read::events::Recording;

cause! {
    id: "jaxpr-not-recorded",
    severity: Warning,
    title: "Lookups without their jaxprs",
    explanation: "Collisions and repeated work are found by comparing jaxprs, and these lookups \
        have neither the text nor its digest.",
    fix: "Record the run again with this command.",
    affects: "Catalyst 0.11 to 0.15",
}

pub fn detect(recording: &Recording) -> Option<Finding> {
    let mut events = recording.events.iter();
    events.find(|it| it.jaxpr.is_none() && it.jaxpr_sha256.is_none())?;
    let summary = "Some lookups have no jaxpr, so collisions and repeated work may go unseen.";
    Some(CAUSE.finding(summary).command(CAPTURE_COMMAND))
}
