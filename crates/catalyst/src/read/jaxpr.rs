//! A jaxpr's text, as one statement for each equation.

use itertools::Itertools;
use whymiss_explain::line_diff::Statement;

/// The device library's path, which differs between machines.
const LIBRARY: &str = "rtd_lib=";

/// The text with the library's path left out.
pub fn portable(text: &str) -> String {
    let mut pieces = text.split(LIBRARY);
    let mut portable = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        portable.push_str(LIBRARY);
        portable.push_str(piece.trim_start_matches(|c: char| !c.is_whitespace() && c != ']'));
    }
    portable
}

/// The printer gives each parameter of a long equation a line; those are joined again.
pub fn statements(text: &str) -> Vec<Statement> {
    let mut equations: Vec<String> = Vec::new();
    for line in portable(text).lines() {
        let line = line.trim_end();
        let words = line.trim_start();
        let first = words.split(' ').next().unwrap_or_default();
        let is_parameter = first.contains('=') && !first.contains(':');
        let goes_on = (is_parameter && !words.contains("{ lambda")) || words.starts_with(']');
        match equations.last_mut() {
            Some(last) if goes_on => {
                let is_tight = last.ends_with('[') || words.starts_with(']');
                last.extend([if is_tight { "" } else { " " }, words]);
            }
            _ => equations.push(line.to_owned()),
        }
    }
    let statement = |text: String| Statement {
        gist: gist(&text),
        text,
    };
    equations.into_iter().map(statement).collect()
}

/// Leaves out the variables, which are short words in lower case.
fn gist(equation: &str) -> String {
    let is_variable =
        |word: &str| word.len() <= 3 && word.bytes().all(|it| it.is_ascii_lowercase());
    let mut is_primitive = false;
    let mut words = equation.split_whitespace().map(|word| {
        let keeps = std::mem::replace(&mut is_primitive, word == "=");
        let (name, rest) = word.split_once(':').unwrap_or((word, ""));
        let is_left_out = !keeps && is_variable(name.trim_matches(['(', ')', ',']));
        if is_left_out { rest } else { word }
    });
    words.join(" ")
}
