//! A shared answer as HTML with no script, for a file of its own and for the page.

use std::iter::zip;

use itertools::Itertools;

use crate::shared::{SharedAnswer, SharedFinding, SharedLane, SharedTimeline, SharedTree};
use crate::{Severity, duration};

const STYLE: &str = include_str!("shared.css");
const ABOUT: &str = "This is whymiss's answer alone, with tokens, users and hosts masked. It holds none \
    of the files that it was made from.";

impl SharedAnswer {
    /// How a document begins, by which one is known again.
    pub const DOCUMENT_START: &str = "<!doctype html>\n<!-- An answer from whymiss. -->\n";

    pub fn document(&self) -> String {
        format!(
            r#"{}<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>whymiss: why did it compile again?</title>
<style>:root {{ color-scheme: light dark; }}
body {{ max-width: 1100px; margin: 16px auto; padding: 0 10px; background: light-dark(#f5f6f8, #111317); }}
{STYLE}</style>
{}
</html>
"#,
            Self::DOCUMENT_START,
            self.article()
        )
    }

    /// Every text in it is escaped, since a link may come from anyone.
    pub fn article(&self) -> String {
        let length = self.timelines.iter().fold(0.0, |a, b| b.length.max(a));
        let is_named = self.timelines.len() > 1;
        let timelines = each(&self.timelines, |it| timeline(it, length, is_named));
        let trees = each(&self.trees, |it| tree(it, Some(it) == self.trees.first()));
        let parts = [
            format!("<h2>{}</h2>\n", prose(&self.headline)),
            each(&self.findings, finding),
            section("Where the time went", timelines),
            section("Before and after", before_and_after(&self.before_and_after)),
            section("Keys", trees),
            each(&self.remarks, |it| remark(&prose(it))),
            remark(ABOUT),
        ];
        format!("<article class=\"shared\">\n{}</article>", parts.concat())
    }
}

fn finding(finding: &SharedFinding) -> String {
    let (kind, lead, open) = match finding.severity {
        Severity::Cause => ("Cause", "<b>Fix:</b> ", " open"),
        Severity::Warning => ("Warning", "<b>Fix:</b> ", " open"),
        Severity::Note => ("Note", "", ""),
    };
    let evidence = each(&finding.evidence, |[label, values]| {
        let (label, values) = (prose(label), element("code", values));
        format!("<dt>{label}</dt><dd>{values}</dd>\n")
    });
    let [summary, advice] = [&finding.summary, &finding.advice].map(|it| prose(it));
    let cost = each(&finding.cost, |it| format!(" {}", element("small", it)));
    let command = each(&finding.command, |it| element("pre", it));
    format!(
        "<details class=\"is-{}\"{open}><summary><b>{kind}</b> {summary}{cost}</summary>\n\
         <dl>{evidence}</dl><p>{lead}{advice}</p>{command}</details>\n",
        kind.to_lowercase(),
    )
}

fn timeline(timeline: &SharedTimeline, length: f64, is_named: bool) -> String {
    let name = each(is_named.then_some(&timeline.run), |it| element("h4", it));
    let whose = each(&timeline.whose, |it| remark(&escaped(it)));
    let lanes = each(&timeline.lanes, |it| lane(it, length));
    let scale = element("span", "0") + &element("span", &duration(length));
    format!(
        "{name}{whose}<div class=\"spans\">\n{lanes}<small class=\"scale\">{scale}</small></div>\n"
    )
}

fn before_and_after(rows: &[Vec<String>]) -> String {
    const HEADING: &str = "<tr><th>function<th>compiles<th>operations<th>seconds</tr>";
    let row = |cells: &Vec<String>| format!("<tr>{}</tr>\n", each(cells, |it| element("td", it)));
    match rows {
        [] => String::new(),
        _ => format!("<table>{HEADING}\n{}</table>\n", each(rows, row)),
    }
}

fn lane(lane: &SharedLane, length: f64) -> String {
    let percent = |seconds: f64| 100.0 * seconds / length.max(1e-9);
    let bars = each(&lane.bars, |bar| {
        format!(
            r#"<i class="{}" style="left:{:.1}%;width:{:.1}%" title="{}"></i>"#,
            if bar.is_recompile { "again" } else { "first" },
            percent(bar.start).min(99.5),
            (percent(bar.end - bar.start) - 0.2).max(0.0),
            escaped(&bar.label)
        )
    });
    let (name, summary) = (element("code", &lane.name), element("small", &lane.summary));
    format!("{name}<div>{bars}</div>{summary}\n")
}

fn tree(tree: &SharedTree, is_open: bool) -> String {
    let rows = each(&tree.rows, |row| {
        let is_alike = row.sides.iter().all_equal();
        let letters: &[_] = if is_alike { &[""] } else { &["A ", "B "] };
        let sides = each(zip(&row.sides, letters), |([digest, source], letter)| {
            let (digest, source) = (element("code", digest), element("small", source));
            format!("<div>{letter}{digest} {source}</div>")
        });
        let mark = if row.differs { " <b>differs</b>" } else { "" };
        format!("<dt>{}{mark}</dt><dd>{sides}</dd>\n", escaped(&row.name))
    });
    let open = if is_open { " open" } else { "" };
    let title = element("summary", &tree.title);
    format!("<details{open}>{title}\n<dl>{rows}</dl></details>\n")
}

fn remark(html: &str) -> String {
    format!("<p class=\"remark\">{html}</p>\n")
}

fn section(title: &str, content: String) -> String {
    match content.is_empty() {
        true => content,
        false => format!("<h3>{title}</h3>\n{content}"),
    }
}

fn each<T>(items: impl IntoIterator<Item = T>, html: impl Fn(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

/// The parts between backticks are code.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped(text);
    }
    each(text.split('`').enumerate(), |(index, it)| match index % 2 {
        0 => escaped(it),
        _ => element("code", it),
    })
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
