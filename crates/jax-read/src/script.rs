//! A pasted script, in which the order of lines can undo a setting. Nothing is run.

use std::rc::Rc;

use whymiss_environment::python::names;
use whymiss_ingest::text::{Line, LineReader, Next, Reading};
use whymiss_jax_key::settings;
use whymiss_model::{Artefact, words};

/// Importing any of these imports JAX.
const IMPORTERS: &[&str] = &[
    "jax", "flax", "optax", "equinox", "numpyro", "haiku", "chex", "diffrax",
];
const ARRAY_MAKERS: &[&str] = &[
    "jnp.",
    "jax.numpy.",
    "jax.random.",
    "random.PRNGKey(",
    "random.key(",
];
/// These are called through `jnp`, and compile nothing.
const NO_ARRAY: &[&str] = &[
    "dtype",
    "finfo",
    "iinfo",
    "set_printoptions",
    "vectorize",
    "result_type",
];
const DIRECTORY_SETTERS: &[&str] = &[
    "jax_compilation_cache_dir",
    "set_cache_dir(",
    "initialize_cache(",
];

#[derive(Clone)]
pub struct Statement {
    pub text: String,
    pub line: u64,
}

#[derive(Default)]
pub struct Script {
    /// The first array, and then the directory.
    pub late_directory: Option<[Statement; 2]>,
    /// The variable's name, the import, and then the assignment.
    pub late_variables: Vec<(String, [Statement; 2])>,
    pub disables_jit: Option<Statement>,
}

impl Artefact for Script {
    fn description(&self) -> String {
        "Python script".into()
    }
}

#[derive(Default)]
pub struct ScriptReader {
    script: Script,
    /// With its indentation. Only lines with the same are known to run after it.
    import: Option<(usize, Statement)>,
    first_array: Option<Statement>,
    has_directory: bool,
}

impl LineReader for ScriptReader {
    /// A script is short, and so lies in the start of a file, of which every line is read.
    fn triggers(&self) -> &'static [&'static str] {
        &[]
    }

    fn read(&mut self, line: &Line) -> Next {
        let code = line.text.split('#').next().unwrap_or_default().trim_end();
        let (indent, code) = (code.len() - code.trim_start().len(), code.trim_start());
        let here = || Statement {
            text: words::shorten(code, 160),
            line: line.number,
        };
        let imported = code.strip_prefix("import ").or(code.strip_prefix("from "));
        if code.starts_with("```") || code.starts_with("~~~") {
            (self.import, self.first_array, self.has_directory) = (None, None, false);
        } else if imported.is_some_and(|it| names(it).any(|(_, name)| IMPORTERS.contains(&name))) {
            self.import.get_or_insert_with(|| (indent, here()));
        } else if self.import.is_some() && disables_jit(code) {
            self.script.disables_jit.get_or_insert_with(here);
        } else if let Some((_, import)) = self.import.as_ref().filter(|(depth, _)| *depth == indent)
        {
            if let Some(name) = variable_set(code).filter(|_| self.script.late_variables.len() < 8)
            {
                self.script
                    .late_variables
                    .push((name.into(), [import.clone(), here()]));
            } else if DIRECTORY_SETTERS.iter().any(|it| code.contains(it)) && code.contains('(') {
                let late = self
                    .first_array
                    .clone()
                    .filter(|_| !self.has_directory)
                    .map(|array| [array, here()]);
                self.script.late_directory = self.script.late_directory.take().or(late);
                self.has_directory = true;
            } else if code.contains("reset_cache(") {
                (self.first_array, self.script.late_directory) = (None, None);
            } else if makes_array(code) {
                self.first_array.get_or_insert_with(here);
            }
        }
        Next::Trigger
    }

    fn finish(self: Box<Self>) -> Reading {
        let Script {
            late_directory,
            late_variables,
            disables_jit,
        } = &self.script;
        let mut reading = Reading::default();
        if late_directory.is_some() || !late_variables.is_empty() || disables_jit.is_some() {
            reading.artefacts.push(Rc::new(self.script));
        }
        reading
    }
}

/// Only those that JAX reads as it is imported.
fn variable_set(code: &str) -> Option<&str> {
    let rest = ["os.environ[", "os.environ.setdefault(", "environ[", "%env "]
        .iter()
        .find_map(|it| code.strip_prefix(it))?;
    let (_, name) = names(rest).next()?;
    let is_option = name.starts_with("JAX_") && settings::exists(&name.to_lowercase());
    (is_option && (code.contains('=') || code.contains(','))).then_some(name)
}

fn disables_jit(code: &str) -> bool {
    let is_block = code.starts_with("with ")
        && code.contains("disable_jit(")
        && code.ends_with(':')
        && !code.contains("False");
    is_block
        || (code
            .trim_start_matches("jax.")
            .starts_with("config.update(")
            && code.ends_with(')')
            && code.contains("jax_disable_jit")
            && code.contains("True"))
}

fn makes_array(code: &str) -> bool {
    let is_called = |rest: &str| {
        let name = rest
            .split('(')
            .next()
            .filter(|_| rest.contains('('))
            .unwrap_or(" ");
        name.chars()
            .all(|c| c.is_alphanumeric() || "_.".contains(c))
            && !NO_ARRAY.contains(&name)
    };
    let is_deferred = ["def ", "@", "class "]
        .iter()
        .any(|it| code.starts_with(it))
        || code.contains("lambda");
    !is_deferred
        && ARRAY_MAKERS.iter().any(|maker| {
            code.split_once(maker)
                .is_some_and(|(_, rest)| maker.ends_with('(') || is_called(rest))
        })
}
