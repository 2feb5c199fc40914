//! Light and dark: the system's choice, unless the link or the user says otherwise.

use crate::browser::{document_element, window};

const KEY: &str = "whymiss-theme";

pub fn start(from_link: Option<String>) -> Option<()> {
    let theme = from_link.or_else(|| window().local_storage().ok()??.get_item(KEY).ok()?)?;
    document_element().set_attribute("data-theme", &theme).ok()
}

pub fn toggle() -> Option<()> {
    let system = window().match_media("(prefers-color-scheme: dark)");
    let is_dark = match document_element().get_attribute("data-theme") {
        Some(theme) => theme == "dark",
        None => matches!(system, Ok(Some(query)) if query.matches()),
    };
    let theme = if is_dark { "light" } else { "dark" };
    start(Some(theme.into()));
    window().local_storage().ok()??.set_item(KEY, theme).ok()
}
