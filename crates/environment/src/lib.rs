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
    /// Flags on the next line add to these.
    open_flags: Option<OpenFlags>,
    /// `pip show` and lock files give the version on the line after the name.
    named_package: Option<&'static str>,
}

enum OpenFlags {
    Variable(String),
    Loose,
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
        let found = &mut self.found;
        let next = self
            .statements
            .read(line, |text, number| found.read(text, number));
        if found.open_flags.is_some() || found.named_package.is_some() {
            return Next::Line;
        }
        next
    }

    fn finish(self: Box<Self>) -> Reading {
        let environment = self.found.environment;
        let mut reading = Reading {
            remarks: self.statements.finish(),
            ..Reading::default()
        };
        let parts = [
            &environment.variables,
            &environment.packages,
            &environment.loose,
        ];
        reading
            .faults
            .extend(parts.iter().filter_map(|part| part.fault()));
        if !parts.iter().all(|part| part.is_empty()) || !environment.arguments.is_empty() {
            reading.artefacts.push(Rc::new(environment));
        }
        reading
    }
}

impl Collected {
    fn read(&mut self, text: &str, line: u64) -> Result<(), Unfinished> {
        let open_flags = self.open_flags.take();
        let named_package = self.named_package.take();
        if let Some(flags) = shell::only_flags(text, open_flags.is_some()) {
            self.add_flags(open_flags, flags, line);
            return Ok(());
        }
        let environment = &mut self.environment;
        for assignment in variables::assignments(text, &environment.variables)? {
            self.open_flags = assignment
                .may_go_on
                .then(|| OpenFlags::Variable(assignment.name.into()));
            match assignment.value {
                Some(value) => environment.variables.set(assignment.name, value, line),
                None => environment.variables.remove(assignment.name),
            }
        }
        let arguments = shell::python_arguments(text)?;
        if !arguments.is_empty() {
            environment.arguments = arguments;
        }
        for (package, version) in packages::versions(text, named_package) {
            environment
                .packages
                .set(package, Value::exact(version), line);
        }
        self.named_package = packages::named(text);
        Ok(())
    }

    fn add_flags(&mut self, open: Option<OpenFlags>, flags: &str, line: u64) {
        let Environment {
            variables, loose, ..
        } = &mut self.environment;
        match &open {
            Some(OpenFlags::Variable(name)) => variables.append(name, flags),
            Some(OpenFlags::Loose) => loose.append(LOOSE_FLAGS, flags),
            None => loose.set(LOOSE_FLAGS, Value::exact(flags), line),
        }
        self.open_flags = open.or(Some(OpenFlags::Loose));
    }
}
