//! What dumps and logs have in common: a graph's name and its Python stack.

use whymiss_model::{paths, words};

/// The name of a graph, of its call site or of a computation is shortened to this as it is read.
pub const MAX_NAME_LENGTH: usize = 200;
/// In kept lines, for the limit on those.
pub const COST_OF_A_LOOKUP: usize = 192;

/// What a Python stack says about the sync that it led to.
#[derive(Clone, Default)]
pub struct Stack {
    /// The innermost frame outside installed packages, as `function (file:line)`.
    pub site: Option<String>,
    /// The same for the innermost frame outside PyTorch/XLA.
    pub library_site: Option<String>,
    /// `force_ltc_data`, where the innermost frame settles it.
    pub force: Option<bool>,
    depth: usize,
}

impl Stack {
    /// Takes the next frame outwards, which is printed as `function (path:line)`.
    pub fn add_frame(&mut self, frame: &str) {
        if self.site.is_some() {
            return;
        }
        let Some((function, place)) = frame.trim().split_once(" (") else {
            return;
        };
        let is_installed = ["-packages/", "/torch_xla/", "/contextlib.py"]
            .iter()
            .any(|folder| place.contains(folder));
        if self.depth == 0 && is_installed {
            self.force = match function {
                "sync" | "mark_step" => Some(true),
                "extract_graph_helper" => Some(false),
                _ => self.force,
            };
        }
        let site = || {
            Some(words::shorten(
                &format!("{function} ({}", paths::file_name(place)),
                MAX_NAME_LENGTH,
            ))
        };
        if !is_installed && !place.starts_with('<') {
            self.site = site();
        } else if !place.contains("/torch_xla/") && self.library_site.is_none() {
            self.library_site = site();
        }
        self.depth += 1;
    }
}

pub fn graph_name(line: &str) -> Option<String> {
    let name = after(line, "Graph Name: ")?;
    Some(words::shorten(name.trim(), MAX_NAME_LENGTH))
}

pub fn after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    // `split_once` takes longer to prepare its search than a line takes to search.
    let start = memchr::memmem::find(text.as_bytes(), marker.as_bytes())?;
    Some(&text[start + marker.len()..])
}
