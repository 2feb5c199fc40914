//! A pasted script, in which the order of lines can undo a setting. Nothing is run.

use whymiss_environment::python::names;
use whymiss_ingest::text::phrases::{after_any, contains_any, starts_with_any};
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
        let (script, imported) = (&mut self.script, after_any(code, &["import ", "from "]));
        if starts_with_any(code, &["```", "~~~"]) {
            (self.import, self.first_array, self.has_directory) = (None, None, false);
        } else if imported.is_some_and(|it| names(it).any(|(_, name)| IMPORTERS.contains(&name))) {
            self.import.get_or_insert_with(|| (indent, here()));
        } else if self.import.is_some() && disables_jit(code) {
            script.disables_jit.get_or_insert_with(here);
        } else if let Some((_, import)) = self.import.as_ref().filter(|it| it.0 == indent) {
            if let Some(name) = variable_set(code).filter(|_| script.late_variables.len() < 8) {
                let statements = [import.clone(), here()];
                script.late_variables.push((name.into(), statements));
            } else if contains_any(code, DIRECTORY_SETTERS) && code.contains('(') {
                if let (Some(array), false) = (&self.first_array, self.has_directory) {
                    script.late_directory.get_or_insert([array.clone(), here()]);
                }
                self.has_directory = true;
            } else if code.contains("reset_cache(") {
                (self.first_array, script.late_directory) = (None, None);
            } else if makes_array(code) {
                self.first_array.get_or_insert_with(here);
            }
        }
        Next::Trigger
    }

    fn finish(self: Box<Self>) -> Reading {
        let script = self.script;
        let is_late = script.late_directory.is_some() || !script.late_variables.is_empty();
        Reading::of_any(is_late || script.disables_jit.is_some(), script)
    }
}

/// Only those that JAX reads as it is imported.
fn variable_set(code: &str) -> Option<&str> {
    let setters = ["os.environ[", "os.environ.setdefault(", "environ[", "%env "];
    let (_, name) = names(after_any(code, &setters)?).next()?;
    let is_option = name.starts_with("JAX_") && settings::exists(&name.to_lowercase());
    (is_option && code.contains(['=', ','])).then_some(name)
}

fn disables_jit(code: &str) -> bool {
    let is_block = code.starts_with("with ") && code.ends_with(':');
    let call = code.trim_start_matches("jax.");
    let is_update = call.starts_with("config.update(") && code.ends_with(')');
    (is_block && code.contains("disable_jit(") && !code.contains("False"))
        || (is_update && code.contains("jax_disable_jit") && code.contains("True"))
}

fn makes_array(code: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let is_called = |(name, _): (&str, _)| name.chars().all(is_part) && !NO_ARRAY.contains(&name);
    let makes = |maker: &&str| {
        let rest = code.split_once(maker).map(|it| it.1);
        rest.is_some_and(|it| maker.ends_with('(') || it.split_once('(').is_some_and(is_called))
    };
    let is_deferred = starts_with_any(code, &["def ", "@", "class "]) || code.contains("lambda");
    !is_deferred && ARRAY_MAKERS.iter().any(makes)
}
