//! JAX's options as code sets them and as `jax.config.values` prints them.

use std::borrow::Cow;

use whymiss_environment::python;
use whymiss_environment::statement::{
    Scope, Stated, Statements, Unfinished, Value, begins_statement, last_of,
};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, TriggerMatch};
use whymiss_jax_key::names::CACHE_DIR;
use whymiss_jax_key::settings;
use whymiss_model::Artefact;

/// The options that one text file gives, with Python's spelling of their values.
#[derive(Default)]
pub struct OptionValues(pub Stated);

impl Artefact for OptionValues {
    fn description(&self) -> String {
        "JAX options".into()
    }
}

#[derive(Default)]
pub struct OptionsReader {
    statements: Statements,
    options: Stated,
}

impl LineReader for OptionsReader {
    fn triggers(&self) -> &'static [&'static str] {
        &[
            "jax_",
            "jax2tf_",
            "config.update",
            "set_cache_dir",
            "initialize_cache",
            "eager_constant",
        ]
    }

    fn can_skip(&self, found: &TriggerMatch) -> bool {
        found.phrase == "jax_" && !settings::exists(found.word)
    }

    fn unfinished(&self) -> usize {
        self.statements.unfinished()
    }

    fn read(&mut self, line: &Line) -> Next {
        let text = &with_name(line);
        let line = &Line { text, ..*line };
        self.statements.read(line, |text, number| {
            for (name, value) in settings_in(text)? {
                self.options.set(name, value, number);
            }
            Ok(())
        })
    }

    fn finish(self: Box<Self>) -> Reading {
        Reading {
            remarks: self.statements.finish(),
            faults: Vec::from_iter(self.options.fault()),
            ..Reading::of_any(!self.options.is_empty(), OptionValues(self.options))
        }
    }
}

/// A name with a digit and then a colon, as in `jax_enable_x64: true`, was taken for a host's.
pub fn with_name<'a>(line: &Line<'a>) -> Cow<'a, str> {
    match line.process {
        Some(name) if name.starts_with("jax_") || name.starts_with("xla_") => {
            format!("{name}: {}", line.text).into()
        }
        _ => line.text.into(),
    }
}

fn settings_in(text: &str) -> Result<Vec<(&str, Value)>, Unfinished> {
    if text.trim_end().ends_with("config.update(") {
        return Err(Unfinished);
    }
    let known = &Stated::default();
    let mut found = Vec::new();
    let mut read_up_to = 0;
    for (start, word) in python::names(text).filter(|(_, word)| word.contains('_')) {
        if start < read_up_to {
            continue;
        }
        let (lead, tail) = (last_of(&text[..start]), &text[start + word.len()..]);
        let Some((name, spelling)) = value_of(word, lead, tail, found.is_empty()) else {
            continue;
        };
        let (mut value, rest) = python::expression(spelling, Scope { name, known })?;
        if !lead.ends_with(['"', '\'']) && name == word && !spelling.contains('(') {
            // Outside Python's own syntax, a word with no quotes is the value itself.
            value.is_computed = false;
        }
        read_up_to = text.len() - rest.len();
        found.push((name, value));
    }
    Ok(found)
}

/// The option that a word sets, and the text that begins with its value.
fn value_of<'a>(
    word: &'a str,
    lead: &str,
    tail: &'a str,
    is_first: bool,
) -> Option<(&'a str, &'a str)> {
    if matches!(word, "set_cache_dir" | "initialize_cache") {
        let arguments = tail.strip_prefix('(')?;
        let path = arguments.strip_prefix("path=").unwrap_or(arguments);
        return (is_call(lead) && !arguments.starts_with(')')).then_some((CACHE_DIR, path));
    }
    let text = if let Some(lead) = lead.strip_suffix(['"', '\'']) {
        let tail = tail.strip_prefix(['"', '\''])?.trim_start();
        let callee = lead.trim_end().trim_end_matches("name=").trim_end();
        if let Some(callee) = callee.strip_suffix("update(").filter(|it| is_call(it)) {
            // An option that no release has is still worth telling the user about.
            let is_ours = callee.ends_with("config.") || settings::exists(word);
            let text = tail.strip_prefix(',').filter(|_| is_ours)?;
            return Some((word, text.trim_start().strip_prefix("val=").unwrap_or(text)));
        }
        tail.strip_prefix(':')
            .filter(|_| !is_first || begins_statement(lead))?
    } else {
        let text = tail.trim_start_matches([' ', '\t']);
        let is_alone = lead.trim().is_empty() && text.len() < tail.len() && !text.contains(' ');
        let text = text.strip_prefix([':', '=']).or(is_alone.then_some(text))?;
        let is_stated = !lead.ends_with(['-', '.', '/']) && begins_statement(lead);
        Some(text).filter(|text| is_stated && !text.trim().is_empty() && !text.starts_with('='))?
    };
    settings::exists(word).then_some((word, text))
}

/// Whether the lead is the start of a statement and then a dotted name.
fn is_call(lead: &str) -> bool {
    let is_dotted_name = |c: char| c.is_alphanumeric() || "._".contains(c);
    begins_statement(lead.trim_end_matches(is_dotted_name))
}
