//! The `whymiss` command.

mod arguments;
mod captures;
mod check;
mod html;
mod load;
mod print;
mod project;
mod run;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use whymiss_core::{Masking, Workspace, convert_topology, schemas};
use whymiss_report::{
    Edit, Exhibit, LookupId, Problem, Report, Side, Subject, Topic, Verdict, fold_problems,
};

use crate::arguments::{Arguments, Command, Output, SchemaName};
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
    match run(Arguments::parse().command) {
        Ok(status) => ExitCode::from(status),
        Err(error) => {
            eprintln!("whymiss: {}", print::inert_lines(&error.to_string()));
            ExitCode::from(NOTHING_TO_WORK_WITH)
        }
    }
}

fn run(command: Command) -> io::Result<u8> {
    match command {
        Command::Run(job) => return run::run(&job),
        Command::Check {
            paths,
            expect_hits,
            max_compiles,
            baseline,
        } => {
            let conditions = whymiss_core::Conditions {
                expect_hits,
                max_compiles: whymiss_model::CompileLimits(max_compiles),
                has_baseline: baseline.is_some(),
            };
            return check::check(&paths, baseline, &conditions);
        }
        Command::Inspect { paths, env, output } => {
            answer([&paths, &[]], &env, &output)?;
        }
        Command::Diff { a, b, output } => match answer([&[a], &[b]], &[], &output)? {
            Some(Verdict::Same) => {}
            Some(Verdict::Different) => return Ok(KEYS_DIFFER),
            Some(Verdict::CannotTell) | None => return Ok(CANNOT_TELL),
        },
        Command::Bytes {
            entry,
            paths,
            lookup,
        } => {
            emit(&hashed_bytes(
                Loader::default().with(&paths, &[]),
                &entry,
                lookup,
            )?)?;
        }
        Command::Topology { path, serialize_as } => {
            let text = load::text(&path).map_err(|error| error.to_string());
            let converted = text.and_then(|text| convert_topology(&text, serialize_as.as_deref()));
            let named = |fault| io::Error::other(format!("{}: {fault}", path.display()));
            emit(converted.map_err(named)?.as_bytes())?;
        }
        Command::Schema { name } => {
            let schema = match name {
                SchemaName::Config => schemas::config(),
                SchemaName::Topology => schemas::topology(),
            };
            emit(schema.as_bytes())?;
        }
    }
    Ok(0)
}

fn answer([a, b]: [&[PathBuf]; 2], edits: &[Edit], output: &Output) -> io::Result<Option<Verdict>> {
    let inputs: Vec<_> = a.iter().chain(b).collect();
    let page = output.html.as_deref();
    let page = page
        .map(|it| html::Page::prepare(it, output.no_mask, &inputs))
        .transpose()?;
    let Loader {
        workspace,
        problems,
        sources,
        ..
    } = Loader::new(
        page.as_ref().is_some_and(html::Page::holds_inputs),
        project::declared_limits()?,
    )
    .with(a, b);
    let sides = if b.is_empty() {
        &[Side::A][..]
    } else {
        &[Side::A, Side::B]
    };
    let timelines = page
        .as_ref()
        .map(|_| workspace.timelines())
        .unwrap_or_default();
    let compiles = (output.json && edits.is_empty()).then(|| workspace.compiles());
    let mut report = match (edits, &output.show[..]) {
        ([], []) => workspace.into_report(),
        (edits, shown) => detailed_report(&workspace, edits, shown),
    };
    report.problems.splice(0..0, problems);
    report.compiles = compiles.unwrap_or_default();
    let is_usable = |side| {
        report
            .files
            .iter()
            .any(|f| f.side == side && f.recognised_as.is_some())
    };
    let is_usable = sides.iter().all(|&side| is_usable(side));
    if output.json {
        let written = serde_json::to_writer_pretty(io::BufWriter::new(io::stdout()), &report);
        ignoring_closed_pipe(written.map_err(io::Error::from)).and_then(|()| emit(b"\n"))?;
    } else if is_usable && output.markdown {
        let masking = if output.no_mask {
            Masking::Unmasked
        } else {
            Masking::Masked
        };
        emit(whymiss_core::markdown(&report, masking).as_bytes())?;
    } else if is_usable {
        let text = match output.short {
            true => print::short::answer(&report),
            false => print::report(&report, output.all || !output.show.is_empty()),
        };
        ignoring_closed_pipe(anstream::stdout().write_all(text.as_bytes()))?;
    }
    if !is_usable {
        return Err(failure("nothing to work with", &report.problems));
    }
    if let Some(page) = page {
        eprintln!(
            "{}",
            print::inert_lines(&page.write(&report, &timelines, &sources, edits)?)
        );
    }
    Ok(report.verdict)
}

fn detailed_report(workspace: &Workspace, edits: &[Edit], shown: &[String]) -> Report {
    let mut report = match edits {
        [] => workspace.report(),
        _ => workspace.report_if(edits),
    };
    for entry in shown {
        report.exhibits.extend(opened(workspace, &report, entry));
    }
    report
}

fn hashed_bytes(mut loader: Loader, entry: &str, lookup: u32) -> io::Result<Vec<u8>> {
    let workspace = loader.workspace;
    let bytes = workspace.hashed_bytes(LookupId(lookup), entry, 0..u64::MAX);
    bytes.ok_or_else(|| {
        loader.problems.extend(workspace.overview().problems);
        let unknown = format!("the hashed bytes of {entry:?} in lookup {lookup} are not known");
        failure(&unknown, &loader.problems)
    })
}

fn failure(summary: &str, problems: &[Problem]) -> io::Error {
    let lines: String = fold_problems(problems)
        .iter()
        .map(|it| format!("\n  {}: {}", it.file, it.message))
        .collect();
    io::Error::other(format!("{summary}{lines}"))
}

/// One entry of every pair, or of every lookup if there are no pairs, with all its rows.
fn opened(workspace: &Workspace, report: &Report, entry: &str) -> Vec<Exhibit> {
    let pairs = report.pairs.iter().map(|pair| (pair.a, Some(pair.b)));
    let alone = report.lookups.iter().map(|lookup| (lookup.id, None));
    let subjects = pairs.chain(alone.filter(|_| report.pairs.is_empty()));
    let open = |(a, b): (LookupId, Option<LookupId>)| {
        let name = entry.to_owned();
        let topic = Topic::Entry {
            subject: Subject { a, b },
            name,
        };
        let mut sections = workspace.sections(&topic);
        for (index, section) in sections.iter_mut().enumerate() {
            section.rows = workspace.rows(&topic, index, 0..section.row_count);
        }
        let module = report.lookups[a.0 as usize].module.clone();
        let title = format!("{entry} of {}", module.unwrap_or(format!("lookup {}", a.0)));
        Exhibit { title, sections }
    };
    subjects.map(open).collect()
}

fn emit(bytes: &[u8]) -> io::Result<()> {
    ignoring_closed_pipe(io::stdout().write_all(bytes))
}

/// `whymiss diff a b | head` must still exit with the verdict.
fn ignoring_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
