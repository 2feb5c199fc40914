//! Environment variables and package versions, in the forms in which people paste them.
//!
//! Only what matters to a compilation cache is kept, so a dump's secrets never reach a report.

mod packages;
pub mod python;
mod shell;
pub mod statement;
mod variables;

use std::rc::Rc;

use whymiss_ingest::Formats;
use whymiss_ingest::text::{Line, LineReader, Next, Reading, TriggerMatch};
use whymiss_model::Artefact;

use self::statement::{Stated, Statements, Unfinished, Value};

/// What one text file says of the process that it came from.
#[derive(Default)]
pub struct Environment {
    pub variables: Stated,
    /// Versions, by the package's name in lower case with underscores.
    pub packages: Stated,
    /// Flags that stand alone, with no variable or command: all under the name [`LOOSE_FLAGS`].
    pub loose: Stated,
    /// Those of a Python command that start with `--xla` or `--jax`.
    pub arguments: Vec<String>,
}

pub const LOOSE_FLAGS: &str = "the flag string";

impl Artefact for Environment {
    fn description(&self) -> String {
        match (self.variables.is_empty(), self.packages.is_empty()) {
            (false, false) => "environment and package versions",
            (true, false) => "package versions",
            (false, true) => "environment variables",
            (true, true) => "XLA flags",
        }
        .into()
    }
}

pub const FORMATS: Formats = Formats {
    binary: &[],
    streams: &[],
    json: &[],
    text: &[|| Box::<EnvironmentReader>::default()],
};

#[derive(Default)]
struct EnvironmentReader {
    statements: Statements,
    found: Collected,
}

#[derive(Default)]
struct Collected {
    environment: Environment,
    /// Flags on the next line add to this variable, or to [`LOOSE_FLAGS`].
    open_flags: Option<String>,
    /// `pip show` and lock files give the version on the line after the name.
    named_package: Option<&'static str>,
}

impl LineReader for EnvironmentReader {
    fn triggers(&self) -> &'static [&'static str] {
        &[
            "JAX",
            "jax",
            "torch",
            "libtpu",
            "zstandard",
            // As `jax.print_environment_info()` gives it.
            "python: 3",
            "XLA_",
            "TPU_",
            "PJRT_DEVICE",
            "NUM_DEVICES",
            "CUDA_VISIBLE",
            "PYTHONHASHSEED",
            "--xla",
            "--jax",
            "--nojax",
        ]
    }

    fn can_skip(&self, found: &TriggerMatch) -> bool {
        match found.phrase {
            "JAX" => !variables::may_assign(found) && !packages::may_state(found),
            "jax" | "torch" | "libtpu" | "zstandard" => !packages::may_state(found),
            "XLA_" => !variables::may_assign(found),
            "TPU_" => !found.before.ends_with("LIB") && !variables::may_assign(found),
            _ => false,
        }
    }

    fn unfinished(&self) -> usize {
        self.statements.unfinished()
    }

    fn read(&mut self, line: &Line) -> Next {
        let Self { statements, found } = self;
        let next = statements.read(line, |text, number| found.read(text, number));
        let is_open = found.open_flags.is_some() || found.named_package.is_some();
        if is_open { Next::Line } else { next }
    }

    fn finish(self: Box<Self>) -> Reading {
        let found = self.found.environment;
        let parts = [&found.variables, &found.packages, &found.loose];
        let mut reading = Reading {
            remarks: self.statements.finish(),
            faults: parts.iter().filter_map(|part| part.fault()).collect(),
            ..Reading::default()
        };
        if !parts.iter().all(|part| part.is_empty()) || !found.arguments.is_empty() {
            reading.artefacts.push(Rc::new(found));
        }
        reading
    }
}

impl Collected {
    fn read(&mut self, text: &str, line: u64) -> Result<(), Unfinished> {
        let (open_flags, named_package) = (self.open_flags.take(), self.named_package.take());
        let found = &mut self.environment;
        if let Some(flags) = shell::only_flags(text, open_flags.is_some()) {
            match open_flags.as_deref() {
                None => found.loose.set(LOOSE_FLAGS, Value::exact(flags), line),
                Some(LOOSE_FLAGS) => found.loose.append(LOOSE_FLAGS, flags),
                Some(name) => found.variables.append(name, flags),
            }
            self.open_flags = open_flags.or_else(|| Some(LOOSE_FLAGS.into()));
            return Ok(());
        }
        for assignment in variables::assignments(text, &found.variables)? {
            self.open_flags = assignment.may_go_on.then(|| assignment.name.into());
            match assignment.value {
                Some(value) => found.variables.set(assignment.name, value, line),
                None => found.variables.remove(assignment.name),
            }
        }
        let arguments = shell::python_arguments(text)?;
        if !arguments.is_empty() {
            found.arguments = arguments;
        }
        for (package, version) in packages::versions(text, named_package) {
            found.packages.set(package, Value::exact(version), line);
        }
        self.named_package = packages::named(text);
        Ok(())
    }
}
