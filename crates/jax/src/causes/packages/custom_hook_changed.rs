use crate::prelude::*;

cause! {
    id: "custom-hook-changed",
    severity: Cause,
    title: "Another custom hook",
    explanation: "Whatever jax._src.cache_key.custom_hook returns is hashed. It is empty unless \
        the program or a library replaces it.",
    fix: "Find what replaces custom_hook, and keep build numbers, times and host names out of its \
        text.",
    affects: "0.4.26 and later",
}

pub fn detect(case: &mut Case) -> Option<Finding> {
    let name = entry::CUSTOM_HOOK;
    let texts = case.settle_text(name, |it| &it.custom_hook)?;
    let finding = CAUSE.finding("The custom hook adds another text to the key.");
    Some(finding.entry(name).setting(name, texts))
}
