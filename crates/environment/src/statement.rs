//! Statements that may run over several lines, and the values that they give to names.

use std::collections::BTreeMap;

use whymiss_ingest::text::{Line, Next};
use whymiss_limits as limits;
use whymiss_model::words::shorten;

/// The text ends inside a quote or a bracket, or with a backslash.
pub struct Unfinished;

/// A value, and the text after it.
pub type Parsed<'a> = Result<(Value, &'a str), Unfinished>;

/// Joins lines until a parser is content with them.
#[derive(Default)]
pub struct Statements {
    open: Option<Open>,
    /// The line of the first statement that never ended.
    first_abandoned: Option<u64>,
}

struct Open {
    text: String,
    first_line: u64,
    rank: Option<u32>,
}

impl Statements {
    /// `parse` gets a statement and its first line's number. It must change nothing if it fails.
    pub fn read(
        &mut self,
        line: &Line,
        mut parse: impl FnMut(&str, u64) -> Result<(), Unfinished>,
    ) -> Next {
        if let Some(mut open) = self.open.take() {
            let lines = line.number.abs_diff(open.first_line);
            let is_over = line.text.trim_start().starts_with("```")
                || limits::STATEMENT_LINES.check(lines).is_err()
                || !fits(open.text.len());
            if !is_over {
                let is_own = line.rank == open.rank;
                if is_own {
                    open.push(line.text);
                }
                if !is_own || parse(&open.text, open.first_line).is_err() {
                    self.open = Some(open);
                }
                return Next::Line;
            }
            self.first_abandoned.get_or_insert(open.first_line);
        }
        if !is_comment(line.text) && parse(line.text, line.number).is_err() {
            self.open = Some(Open {
                text: line.text.to_owned(),
                first_line: line.number,
                rank: line.rank,
            });
            return Next::Line;
        }
        Next::Trigger
    }

    pub fn unfinished(&self) -> usize {
        self.open.as_ref().map_or(0, |open| open.text.len())
    }

    /// The faults.
    pub fn finish(self) -> Vec<String> {
        let line = self.first_abandoned.or(self.open.map(|it| it.first_line));
        let why = "it opens a quote or a bracket, or ends with a backslash, and never ends";
        Vec::from_iter(line.map(|line| format!("the setting on line {line} is left out: {why}")))
    }
}

impl Open {
    /// A line that is one string in double quotes arrives without them, as a notebook's lines do.
    fn push(&mut self, line: &str) {
        let text = &self.text;
        let in_brackets = text.matches(['(', '[']).count() > text.matches([')', ']']).count();
        let in_string = text.contains("\"\"\"") || text.contains("'''");
        let is_code = line.is_empty()
            || line.starts_with([' ', '\t']) && !line.starts_with(" --")
            || line.starts_with(['"', '\'', '#', '+'])
            || line.ends_with([')', ']', ',', '\\']);
        let was_string = in_brackets && !in_string && !is_code;
        let (open, close) = if was_string { ("\"", "\",") } else { ("", "") };
        self.text.extend(["\n", open, line, close]);
    }
}

fn is_comment(text: &str) -> bool {
    let text = text.trim_start();
    starts_with_any(text, &["#", "//", "REM ", "rem ", "::"]) && !text.starts_with("#SBATCH")
}

fn fits(size: usize) -> bool {
    limits::STATEMENT_SIZE.check(size).is_ok()
}

pub(crate) fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

/// Enough of a long lead to judge it by.
pub fn last_of(lead: &str) -> &str {
    &lead[lead.floor_char_boundary(lead.len().saturating_sub(300))..]
}

/// Whether what follows `lead` is stated, rather than mentioned in a sentence.
///
/// JAX's own errors advise `set JAX_TRACEBACK_FILTERING=off`, and reporters tell what they tried.
pub fn begins_statement(lead: &str) -> bool {
    let lead = lead.trim_end_matches(|c: char| c.is_whitespace() || "`'\"*([{".contains(c));
    let last_word = lead.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_level = matches!(last_word, "DEBUG" | "INFO" | "WARNING");
    let bare = last_word.trim_end_matches([',', '.']);
    is_level || !bare.ends_with(char::is_alphabetic) || last_word.contains('=')
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub text: String,
    /// The text holds something that the program worked out, such as `$HOME`.
    pub is_computed: bool,
    /// It was made from the value that the same name had before.
    pub builds_on_itself: bool,
}

impl Value {
    pub fn exact(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}

/// Where a value is being read: whose it is, and what came before.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub name: &'a str,
    pub known: &'a Stated,
}

impl Scope<'_> {
    /// Adds a variable's value, or `spelling` if it is unknown. Its own value is at first empty.
    pub fn expand(self, name: &str, spelling: &str, value: &mut Value) {
        value.builds_on_itself |= name == self.name;
        match self.known.get(name).map(|known| &known.value) {
            // A value that is doubled on each line must not fill the memory.
            Some(known) if fits(value.text.len() + known.text.len()) => {
                value.text.push_str(&known.text);
                value.is_computed |= known.is_computed;
            }
            None if name == self.name => {}
            _ => {
                value.text.push_str(spelling);
                value.is_computed = true;
            }
        }
    }
}

/// The last value that a text gave to each name.
#[derive(Default, derive_more::Deref)]
pub struct Stated {
    #[deref]
    settings: BTreeMap<String, Setting>,
    is_full: bool,
}

pub struct Setting {
    pub value: Value,
    pub line: u64,
    /// The last other value that it replaced, with its line.
    pub replaced: Option<(String, u64)>,
}

impl Stated {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.settings.iter().map(|(name, it)| (name.as_str(), it))
    }

    pub fn set(&mut self, name: &str, value: Value, line: u64) {
        let replaced = match self.settings.remove(name) {
            Some(old) if old.value.text == value.text || value.builds_on_itself => old.replaced,
            Some(old) => Some((old.value.text, old.line)),
            None => None,
        };
        if limits::SETTINGS.check(self.settings.len() + 1).is_err() {
            self.is_full = true;
            return;
        }
        let setting = Setting {
            value,
            line,
            replaced,
        };
        self.settings.insert(shorten(name, 200), setting);
    }

    pub fn append(&mut self, name: &str, words: &str) {
        if let Some(setting) = self.settings.get_mut(name) {
            let text = &mut setting.value.text;
            self.is_full |= !fits(text.len());
            if !self.is_full {
                text.extend([if text.is_empty() { "" } else { " " }, words]);
            }
            // The same lines, pasted twice, are no disagreement.
            setting.replaced.take_if(|(old, _)| old == text);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.settings.remove(name);
    }

    pub fn fault(&self) -> Option<String> {
        let [count, size] = [&limits::SETTINGS, &limits::STATEMENT_SIZE].map(limits::Exceeded);
        self.is_full
            .then(|| format!("some settings are left out: they are {count}, or {size}"))
    }
}
