//! The `whymiss` command.

mod answer;
mod arguments;
mod captures;
mod check;
mod html;
mod load;
mod print;
mod project;
mod run;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Error, Result};
use clap::Parser;
use whymiss_core::{convert_topology, schemas};
use whymiss_report::{LookupId, Verdict};

use crate::answer::answer;
use crate::arguments::{Arguments, Command, SchemaName};
use crate::load::Loader;

const KEYS_DIFFER: u8 = 1;
const NOTHING_TO_WORK_WITH: u8 = 2;
const CANNOT_TELL: u8 = 3;

/// It asks for huge pages. With the system's allocator, large input spends long on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(unix)]
    run::serve_as_witness_if_asked();
    let status = run(Arguments::parse().command).inspect_err(|it| say(&format!("{it:#}")));
    ExitCode::from(status.unwrap_or(NOTHING_TO_WORK_WITH))
}

fn run(command: Command) -> Result<u8> {
    match command {
        Command::Run(job) => return run::run(&job),
        Command::Check(gate) => return check::check(gate),
        Command::Inspect { paths, env, output } => _ = answer(&[paths], &env, &output)?,
        Command::Diff { a, b, output } => match answer(&[vec![a], vec![b]], &[], &output)? {
            Some(Verdict::Same) => {}
            Some(Verdict::Different) => return Ok(KEYS_DIFFER),
            Some(Verdict::CannotTell) | None => return Ok(CANNOT_TELL),
        },
        Command::Bytes {
            entry,
            paths,
            lookup,
        } => {
            let loader = Loader::default().with(&[paths]);
            let bytes = loader
                .workspace
                .hashed_bytes(LookupId(lookup), &entry, 0..u64::MAX);
            let unknown = format!("the hashed bytes of {entry:?} in lookup {lookup} are not known");
            emit(bytes.with_context(|| print::failure(&unknown, &loader.into_report()))?)?;
        }
        Command::Topology { path, serialize_as } => {
            let converted = topology(&path, serialize_as.as_deref());
            emit(converted.context(path.display().to_string())?)?;
        }
        Command::Schema { name } => emit(match name {
            SchemaName::Config => schemas::config(),
            SchemaName::Topology => schemas::topology(),
        })?,
    }
    Ok(0)
}

fn topology(path: &Path, jaxlib: Option<&str>) -> Result<String> {
    let text = match path == load::STANDARD_INPUT {
        true => io::read_to_string(io::stdin())?,
        false => std::fs::read_to_string(path)?,
    };
    convert_topology(&text, jaxlib).map_err(Error::msg)
}

fn say(text: &str) {
    writeln!(io::stderr(), "whymiss: {}", print::inert_lines(text)).ok();
}

fn emit(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    ignoring_closed_pipe(io::stdout().write_all(bytes.as_ref()))
}

/// Without its colours, where they are not wanted.
fn show(text: &str) -> io::Result<()> {
    ignoring_closed_pipe(anstream::stdout().write_all(text.as_bytes()))
}

/// `whymiss diff a b | head` must still exit with the verdict.
fn ignoring_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
