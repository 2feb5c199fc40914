//! The command line. Every command, option and exit status here is a promise.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use whymiss_report::{Edit, Setting};

/// Says why a JAX, torch.compile, PyTorch/XLA or Catalyst job compiled again, and what that cost.
///
/// A path is a file, a folder, an archive, or - for standard input. Files are recognised by content.
#[derive(Parser)]
#[command(name = "whymiss", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a job, and say why it waited for the compiler
    #[command(
        after_help = "The answer goes to standard error. The job's output, signals and exit status stay its own."
    )]
    Run(Job),
    /// Fail if a run missed the cache, or compiled a function too often
    #[command(
        after_help = "Exits with 0 if the conditions hold, 1 if not, 3 if the evidence \
            cannot show it, and 2 if there is nothing to work with. Of several runs, the last is checked. \
            The limits under [tool.whymiss] in pyproject.toml are conditions too."
    )]
    Check(Gate),
    /// Say where a run's time went and why, with each key as a hash tree
    #[command(after_help = "Exits with 0 if anything could be read, and 2 if not.")]
    Inspect {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Predict the keys of a rerun with this variable set to this value
        #[arg(long, value_name = "NAME=VALUE", value_parser = variable_edit, conflicts_with = "show")]
        env: Vec<Edit>,
        #[command(flatten)]
        output: Output,
    },
    /// Compare two runs, and say why their keys differ
    #[command(
        after_help = "Exits with 0 if the keys are the same, 1 if they differ, \
                            3 if it cannot tell, and 2 if a side has nothing to work with."
    )]
    Diff {
        a: PathBuf,
        b: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Write the exact bytes that were hashed for one entry
    Bytes {
        /// The entry's name, such as compile_options
        entry: String,
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The lookup's id, as in the JSON
        #[arg(long, default_value_t = 0, value_name = "ID")]
        lookup: u32,
    },
    /// Write a CPU's topology.json out as readable JSON, or serialize a readable one
    Topology {
        path: PathBuf,
        /// Serialize it as this version of jaxlib does
        #[arg(long, value_name = "VERSION")]
        serialize_as: Option<String>,
    },
    /// Print the JSON Schema of an input file
    Schema { name: SchemaName },
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("passed_on").args(["markdown", "html"]).multiple(true))]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Print a reply for a ticket, with tokens, home folders and host names masked
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Mask nothing in the reply, and put the whole page and all the inputs into the --html file
    #[arg(long, requires = "passed_on")]
    pub no_mask: bool,
    /// Also print what this entry holds, or how it differs
    #[arg(long, value_name = "ENTRY", conflicts_with = "markdown")]
    pub show: Vec<String>,
    /// Print every note, hash tree and row, however many there are
    #[arg(long)]
    pub all: bool,
    /// Print only the causes and their fixes, as `run` does
    #[arg(long, conflicts_with_all = ["json", "markdown", "all", "show"])]
    pub short: bool,
    /// Also write the answer as one HTML file for a ticket, masked
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
pub struct Job {
    /// Launch it twice with a temporary cache, to find a key that changes at each launch
    #[arg(long)]
    pub twice: bool,
    /// Print each recompile as it happens
    #[arg(long)]
    pub live: bool,
    /// Keep the capture in this file too
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Leave the model out of the capture
    #[arg(long)]
    pub no_ir: bool,
    /// Also write the answer as one HTML file for a ticket, masked
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Put the whole page and the capture into that file, with nothing masked
    #[arg(long, requires = "html")]
    pub no_mask: bool,
    /// SCRIPT, -m MODULE or any command, and then its own arguments
    #[arg(
        required = true,
        trailing_var_arg = true,
        allow_hyphen_values = true,
        value_name = "JOB"
    )]
    pub words: Vec<std::ffi::OsString>,
}

#[derive(Args)]
pub struct Gate {
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Fail if the cache did not serve a compile that it should have
    #[arg(long)]
    pub expect_hits: bool,
    /// Fail if this function, or with no name any, was compiled or lowered more than N times
    #[arg(long, value_name = "[NAME=]N", value_parser = limit)]
    pub max_compiles: Vec<(Option<String>, usize)>,
    /// Fail if a function compiles more often than in this run, or has a markedly larger program
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaName {
    Config,
    Topology,
}

fn limit(text: &str) -> Result<(Option<String>, usize), String> {
    let (name, most) = text.rsplit_once('=').unzip();
    match most.unwrap_or(text).parse() {
        Ok(most) if name != Some("") => Ok((name.map(Into::into), most)),
        _ => Err("expected N or NAME=N, such as train_step=1".into()),
    }
}

fn variable_edit(text: &str) -> Result<Edit, String> {
    match text.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok(Edit {
            setting: Setting::Variable(name.to_owned()),
            value: Some(value.to_owned()),
        }),
        _ => Err("expected NAME=VALUE, such as XLA_FLAGS=--xla_dump_to=/tmp/dump".into()),
    }
}
