//! `whymiss inspect` and `whymiss diff`.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use anyhow::Result;
use whymiss_core::{Masking, Workspace, markdown};
use whymiss_report::{Edit, Exhibit, Pair, Report, Subject, Topic, Verdict};

use crate::arguments::Output;
use crate::load::{Loader, require_sides};
use crate::{emit, html, ignoring_closed_pipe, print, project, show};

pub fn answer(sides: &[Vec<PathBuf>], edits: &[Edit], output: &Output) -> Result<Option<Verdict>> {
    let mut page = html::Page::prepare(&output.html, output.no_mask, &sides.concat())?;
    let keeps_pipes = page.is_some() && output.no_mask;
    let mut loader = Loader::new(keeps_pipes, project::declared_limits()?).with(sides);
    page.iter_mut().for_each(|it| it.take_from(&mut loader));
    let compiles = (output.json && edits.is_empty()).then(|| loader.workspace.compiles());
    let mut report = match (edits, &output.show[..]) {
        ([], []) => loader.into_report(),
        (edits, shown) => detailed_report(loader, edits, shown),
    };
    report.compiles = compiles.unwrap_or_default();
    if output.json {
        let written = serde_json::to_writer_pretty(BufWriter::new(io::stdout()), &report);
        ignoring_closed_pipe(written.map_err(io::Error::from)).and_then(|()| emit("\n"))?;
    }
    require_sides(&report, sides.len())?;
    let is_whole = output.all || !output.show.is_empty();
    match (output.markdown, output.no_mask) {
        (true, true) => emit(markdown(&report, Masking::Unmasked))?,
        (true, false) => emit(markdown(&report, Masking::Masked))?,
        _ if output.json => {}
        _ if output.short => show(&print::short::answer(&report))?,
        _ => show(&print::report(&report, is_whole))?,
    }
    if let Some(page) = page {
        eprintln!("{}", print::inert_lines(&page.write(&report, edits)?));
    }
    Ok(report.verdict)
}

fn detailed_report(loader: Loader, edits: &[Edit], shown: &[String]) -> Report {
    let mut report = match edits {
        [] => loader.workspace.report(),
        _ => loader.workspace.report_if(edits),
    };
    for entry in shown {
        let exhibits = opened(&loader.workspace, &report, entry);
        report.exhibits.extend(exhibits);
    }
    report.problems.splice(0..0, loader.problems);
    report
}

/// One entry of every pair, or of every lookup if there are no pairs, with all its rows.
fn opened(workspace: &Workspace, report: &Report, entry: &str) -> Vec<Exhibit> {
    let open = |(subject, _): (Subject, _)| {
        let (name, id) = (entry.to_owned(), subject.a.0);
        let topic = Topic::Entry { subject, name };
        let mut sections = workspace.sections(&topic);
        for (index, section) in sections.iter_mut().enumerate() {
            section.rows = workspace.rows(&topic, index, 0..section.row_count);
        }
        let module = report.lookups[id as usize].module.clone();
        let title = format!("{entry} of {}", module.unwrap_or(format!("lookup {id}")));
        Exhibit { title, sections }
    };
    let subjects = Pair::subjects(&report.pairs, report.lookups.len());
    let wanted = subjects.filter(|(_, pair)| pair.is_some() || report.pairs.is_empty());
    wanted.map(open).collect()
}
