use super::fields::{claim, is_device_assignment};
use crate::prelude::*;

cause! {
    id: "device-assignment-changed",
    severity: Cause,
    title: "Other devices",
    explanation: "The ids of the devices that a program runs on are hashed, in their order. So one \
        program has a key for each device, and each host has its own for a local program.",
    fix: "Place the computation on the same devices in the same order, or warm the cache once for \
        each placement.",
    affects: "all; on GPU only up to 0.4.26, and on CPU only up to 0.12.1",
}

pub fn detect(fields: &mut Vec<FieldChange>) -> Option<Finding> {
    let summary = "The program runs on other devices, and their ids are hashed.";
    claim(fields, &CAUSE, is_device_assignment, |_| summary.into())
}
