use super::FirstCompile;
use crate::prelude::*;

cause! {
    id: "large-constant",
    severity: Cause,
    title: "A large array is baked into the program",
    explanation: "An array that a jitted function closes over becomes a constant. It is copied, \
        hashed and folded at each compile, and stored in the entry. The seconds are those of the \
        whole compile.",
    fix: "Pass the array to the jitted function as an argument.",
}

const MIN_BYTES: u64 = 16 << 20;

pub fn detect(first: &FirstCompile) -> Option<Finding> {
    // A capture has only the text of a very large module.
    let printed = || first.lookup?.inputs.printed.as_ref()?.parse();
    let constant = match &first.profile {
        Some(profile) => profile.largest_constant.clone(),
        None => printed()?.largest_omitted_constant(),
    };
    let constant = constant.filter(|it| it.bytes >= MIN_BYTES)?;
    let (function, size) = (&first.function.name, constant.bytes >> 20);
    let summary =
        format!("{function} closes over an array of {size} MiB, which is baked into its program.");
    let finding = CAUSE.finding(summary).seconds(Some(first.seconds()));
    let finding = finding.program("constant", &constant.value_type);
    Some(finding.at(constant.at.as_deref()))
}

/// `printed` is such as "6.71GB".
pub fn of_warning(printed: &str) -> Finding {
    let (number, unit) = printed.split_at(printed.find(char::is_alphabetic).unwrap_or(0));
    let rounded = number.parse().map(|it: f64| format!("{it:.1} {unit}"));
    let size = rounded.as_deref().unwrap_or(printed);
    let finding = CAUSE.finding(format!(
        "A jitted function closes over {size} of arrays, which are baked into its program."
    ));
    finding.advice("Pass those arrays to the jitted function as arguments. To see where they come from, set JAX_CAPTURED_CONSTANTS_REPORT_FRAMES=-1.")
}
