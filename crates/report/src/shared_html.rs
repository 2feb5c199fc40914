//! A shared answer as HTML with no script, for a file of its own and for the page.

use crate::{
    Severity, SharedAnswer, SharedDigests, SharedFinding, SharedLane, SharedTimeline, SharedTree,
    duration,
};

const STYLE: &str = include_str!("shared.css");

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
        let length = self
            .timelines
            .iter()
            .map(|it| it.length)
            .fold(0.0, f64::max);
        let is_named = self.timelines.len() > 1;
        let parts = [
            format!("<h2>{}</h2>\n", prose(&self.headline)),
            each(&self.findings, finding),
            section(
                "Where the time went",
                each(&self.timelines, |it| timeline(it, length, is_named)),
            ),
            section("Before and after", before_and_after(&self.before_and_after)),
            section(
                "Keys",
                each(&self.trees, |it| tree(it, Some(it) == self.trees.first())),
            ),
            each(&self.remarks, |it| {
                format!("<p class=\"remark\">{}</p>\n", prose(it))
            }),
        ];
        format!(
            "<article class=\"shared\">\n{}<p class=\"remark\">This is whymiss's answer alone, with tokens, \
             users and hosts masked. It holds none of the files that it was made from.</p>\n</article>",
            parts.concat()
        )
    }
}

fn finding(finding: &SharedFinding) -> String {
    let (kind, lead) = match finding.severity {
        Severity::Cause => ("Cause", "<b>Fix:</b> "),
        Severity::Warning => ("Warning", "<b>Fix:</b> "),
        Severity::Note => ("Note", ""),
    };
    let evidence = each(&finding.evidence, |[label, values]| {
        format!(
            "<dt>{}</dt><dd><code>{}</code></dd>\n",
            prose(label),
            escaped(values)
        )
    });
    format!(
        "<details class=\"is-{}\"{}><summary><b>{kind}</b> {}{}</summary>\n<dl>{evidence}</dl><p>{lead}{}</p>{}</details>\n",
        kind.to_lowercase(),
        if finding.severity == Severity::Note {
            ""
        } else {
            " open"
        },
        prose(&finding.summary),
        each(finding.cost.as_slice(), |it| format!(
            " <small>{}</small>",
            escaped(it)
        )),
        prose(&finding.advice),
        each(finding.command.as_slice(), |it| format!(
            "<pre>{}</pre>",
            escaped(it)
        )),
    )
}

fn timeline(timeline: &SharedTimeline, length: f64, is_named: bool) -> String {
    let name = is_named.then(|| format!("<h4>{}</h4>", escaped(&timeline.run)));
    format!(
        "{}<div class=\"spans\">\n{}<small class=\"scale\"><span>0</span><span>{}</span></small></div>\n",
        name.unwrap_or_default()
            + &each(timeline.whose.as_slice(), |it| format!(
                "<p class=\"remark\">{}</p>",
                escaped(it)
            )),
        each(&timeline.lanes, |it| lane(it, length)),
        duration(length)
    )
}

fn before_and_after(rows: &[Vec<String>]) -> String {
    let row = |cells: &Vec<String>| {
        format!(
            "<tr>{}</tr>\n",
            each(cells, |it| format!("<td>{}</td>", escaped(it)))
        )
    };
    match rows {
        [] => String::new(),
        _ => format!(
            "<table><tr><th>function<th>compiles<th>operations<th>seconds</tr>\n{}</table>\n",
            each(rows, row)
        ),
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
    format!(
        "<code>{}</code><div>{bars}</div><small>{}</small>\n",
        escaped(&lane.name),
        escaped(&lane.summary)
    )
}

fn tree(tree: &SharedTree, is_open: bool) -> String {
    let row = |row: &SharedDigests| {
        let is_alike = row.sides.windows(2).all(|it| it[0] == it[1]);
        let sides = row
            .sides
            .iter()
            .zip(["A ", "B "])
            .take(if is_alike { 1 } else { 2 });
        let sides = sides.map(|([digest, source], letter)| {
            let letter = if is_alike { "" } else { letter };
            format!(
                "<div>{letter}<code>{}</code> <small>{}</small></div>",
                escaped(digest),
                escaped(source)
            )
        });
        let mark = if row.differs { " <b>differs</b>" } else { "" };
        format!(
            "<dt>{}{mark}</dt><dd>{}</dd>\n",
            escaped(&row.name),
            sides.collect::<String>()
        )
    };
    format!(
        "<details{}><summary>{}</summary>\n<dl>{}</dl></details>\n",
        if is_open { " open" } else { "" },
        escaped(&tree.title),
        each(&tree.rows, row)
    )
}

fn section(title: &str, content: String) -> String {
    match content.is_empty() {
        true => content,
        false => format!("<h3>{title}</h3>\n{content}"),
    }
}

fn each<T>(items: &[T], html: impl Fn(&T) -> String) -> String {
    items.iter().map(html).collect()
}

/// The parts between backticks are code.
fn prose(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return escaped(text);
    }
    let parts = text.split('`').map(escaped).enumerate();
    parts
        .map(|(index, it)| {
            if index % 2 == 1 {
                format!("<code>{it}</code>")
            } else {
                it
            }
        })
        .collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
