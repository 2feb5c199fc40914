use whymiss_jax_key::what_if::IdleEdit;

use crate::prelude::*;

cause! {
    id: "edit-has-no-effect",
    severity: Note,
    title: "An edit that does not reach the key",
    explanation: "The framework does not read this variable, or the program or another edit overrides it.",
    fix: "Check the name, or edit the option itself.",
}

pub fn finding(edit: &IdleEdit, release: Release) -> Finding {
    match edit {
        IdleEdit::SetInCode(name, option) => CAUSE.finding(format!(
            "The program sets {option} itself, which overrides {name}."
        )),
        IdleEdit::Unread(name) => CAUSE.finding(format!(
            "JAX {release} does not read {name} for its key. The program may, which whymiss \
             cannot see."
        )),
        IdleEdit::DeviceCount([edited, asked]) => {
            let asked = words::count(*asked, "CPU device");
            let finding = CAUSE.finding(format!(
                "Your settings ask for {asked}, which overrides the {edited} in your topology.json."
            ));
            let advice = "Change the number of devices in only one of them.";
            finding.severity(Severity::Warning).advice(advice)
        }
    }
}
