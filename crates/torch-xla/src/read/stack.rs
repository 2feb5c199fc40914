//! What dumps and logs have in common: a graph's name and its Python stack.

use whymiss_model::{paths, words};

use crate::graph::Graph;

/// The name of a graph, of its call site or of a computation is shortened to this as it is read.
pub const MAX_NAME_LENGTH: usize = 200;
/// In kept lines, for the limit on those.
pub const COST_OF_A_LOOKUP: usize = 192;
const LIBRARY_PATHS: [&str; 3] = ["-packages/", "/torch_xla/", "/contextlib.py"];

/// Takes the next frame outwards, which is printed as `function (path:line)`.
pub fn add_frame(graph: &mut Graph, frame: &str) {
    let needed = graph.site.is_none().then_some(frame);
    let Some((function, place)) = needed.and_then(|it| it.trim().split_once(" (")) else {
        return;
    };
    let is_installed = LIBRARY_PATHS.iter().any(|it| place.contains(it));
    match function {
        _ if graph.has_frames || !is_installed => {}
        "sync" | "mark_step" => graph.force = Some(true),
        "extract_graph_helper" => graph.force = Some(false),
        _ => {}
    }
    graph.has_frames = true;
    let site = || format!("{function} ({}", paths::file_name(place));
    if !is_installed && !place.starts_with('<') {
        graph.site = Some(words::shorten(&site(), MAX_NAME_LENGTH));
    } else if !place.contains("/torch_xla/") && graph.library_site.is_none() {
        graph.library_site = Some(words::shorten(&site(), MAX_NAME_LENGTH));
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
