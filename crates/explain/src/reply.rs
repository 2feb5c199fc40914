//! A report as Markdown for a ticket. Whatever came from the user's files stays text.

use whymiss_report::{Evidence, Finding, Layout, Report, Scope, Section, Severity};

use whymiss_model::words;

use crate::mask::Masking;
use crate::mask::Masks;

const MAX_IN_FULL: usize = 3;
const MAX_FOLDED: usize = 10;
const MAX_FUNCTIONS: usize = 5;
const MAX_PROBLEMS: usize = 5;

/// The cause, its evidence, its fix and its cost. The rest is folded.
pub fn markdown(report: &Report, masking: Masking) -> String {
    let writer = Writer {
        masks: Masks::of(report, masking),
    };
    let mut paragraphs = vec![format!("**{}**", writer.prose(&report.headline.text))];
    let worst = report
        .findings
        .first()
        .map(|it| it.severity)
        .filter(|_| !report.headline.says_all);
    // What puts the answer in doubt may come before the causes.
    let is_leading =
        |it: &&Finding| Some(it.severity) <= worst || (it.scope == Scope::Doubt && worst.is_some());
    let leading = report
        .findings
        .iter()
        .take_while(is_leading)
        .take(if worst == Some(Severity::Note) {
            1
        } else {
            MAX_IN_FULL
        })
        .count();
    let (leading, lesser) = report.findings.split_at(leading);
    paragraphs.extend(leading.iter().map(|finding| writer.finding(finding)));

    let folded = [
        writer.in_brief(lesser),
        report
            .before_and_after
            .as_ref()
            .and_then(|it| writer.table(it)),
        writer.functions(report),
        writer.keys(report),
    ];
    let folded: Vec<String> = folded.into_iter().flatten().collect();
    if !folded.is_empty() {
        paragraphs.push(format!(
            "<details><summary>More</summary>\n\n{}\n\n</details>",
            folded.join("\n\n")
        ));
    }
    let problems = whymiss_report::fold_problems(&report.problems);
    let problems = problems.iter().take(MAX_PROBLEMS).map(|problem| {
        let (file, message) = (writer.code(&problem.file), writer.prose(&problem.message));
        format!("Could not use {file}: {message}")
    });
    paragraphs.extend(problems);
    paragraphs.join("\n\n") + "\n"
}

struct Writer {
    masks: Masks,
}

impl Writer {
    fn finding(&self, finding: &Finding) -> String {
        let kind = match finding.severity {
            Severity::Cause => "Cause",
            Severity::Warning => "Warning",
            Severity::Note => "Note",
        };
        let cost = finding
            .cost()
            .map(|it| format!(" ({it})"))
            .unwrap_or_default();
        let mut blocks = vec![format!(
            "**{kind}{cost}:** {}",
            self.prose(&finding.summary)
        )];
        let evidence = finding.evidence.iter().map(|it| self.evidence(it));
        let consequences = finding.consequences.iter();
        let consequences = consequences.map(|it| format!("- as a result: {}", self.prose(it)));
        let items: Vec<String> = evidence.chain(consequences).collect();
        if !items.is_empty() {
            blocks.push(items.join("\n"));
        }
        let lead = if finding.severity == Severity::Note {
            ""
        } else {
            "**Fix:** "
        };
        blocks.push(format!("{lead}{}", self.prose(&finding.advice)));
        if let Some(command) = &finding.command {
            let command = self.masks.apply(command);
            let lines = command
                .lines()
                .map(|line| format!("    {}", one_line(line)));
            blocks.push(lines.collect::<Vec<_>>().join("\n"));
        }
        blocks.join("\n\n")
    }

    fn in_brief(&self, findings: &[Finding]) -> Option<String> {
        let shown = findings.iter().take(MAX_FOLDED);
        let line = |it: &Finding| match it.severity {
            Severity::Note => format!("- {}", self.prose(&it.summary)),
            _ => format!("- {} {}", self.prose(&it.summary), self.prose(&it.advice)),
        };
        Some(shown.map(line).collect::<Vec<_>>().join("\n")).filter(|it| !it.is_empty())
    }

    fn functions(&self, report: &Report) -> Option<String> {
        let table = whymiss_report::cost_table(
            &report.last_functions(),
            &report.runs.last()?.phases,
            MAX_FUNCTIONS,
        );
        self.table(&table).filter(|_| report.has_phases())
    }

    /// Only its first column has the user's text.
    fn table(&self, table: &Section) -> Option<String> {
        let Layout::Table { columns } = &table.layout else {
            return None;
        };
        let line = |cells: &[String]| format!("| {} |", cells.join(" | "));
        let rows = table.rows.iter().map(|row| {
            let name = self.prose(&row.cells[0]).replace('|', "\\|");
            line(&[&[name], &row.cells[1..]].concat())
        });
        let heading = [line(columns), "|---".repeat(columns.len()) + "|"];
        let note = table.note.iter().map(|it| format!("\n{it}"));
        Some(Vec::from_iter(heading.into_iter().chain(rows).chain(note)).join("\n"))
    }

    fn evidence(&self, evidence: &Evidence) -> String {
        let show = |value: &Option<String>| match value {
            Some(value) => code_span(&self.masks.apply(value)),
            None => "absent".into(),
        };
        let values = match &evidence.value {
            Some(_) => show(&evidence.value),
            None if evidence.a.is_none() && evidence.b.is_none() => evidence.values(),
            None => format!("{} → {}", show(&evidence.a), show(&evidence.b)),
        };
        let place = evidence
            .at
            .as_ref()
            .map(|at| format!(" at {}", self.code(at)));
        let label = self.prose(&evidence.label);
        format!("- {label}: {values}{}", place.unwrap_or_default())
    }

    /// With one or two lookups, their keys and where each came from.
    fn keys(&self, report: &Report) -> Option<String> {
        let lines = report.lookups.iter().filter_map(|lookup| {
            let key = self.code(lookup.key.as_ref()?);
            Some(format!("- {key} ({})", lookup.key_source))
        });
        let lines: Vec<String> = lines.collect();
        (!lines.is_empty() && report.lookups.len() <= 2)
            .then(|| format!("Keys:\n\n{}", lines.join("\n")))
    }

    /// Words that could be read as markup, a link or a mention go in code spans, and a command in
    /// backticks stays one.
    fn prose(&self, text: &str) -> String {
        let is_active = |c: char| "\\`*_[]<>&|~@#$!".contains(c);
        let text = one_line(&self.masks.apply(text));
        let mut pieces = Vec::new();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let quoted = rest.strip_prefix('`').and_then(|it| it.find('`'));
            let from = quoted.map_or(0, |length| length + 2);
            let end = rest[from..].find(' ').map_or(rest.len(), |at| from + at);
            let word = &rest[..end];
            rest = rest.get(end + 1..).unwrap_or_default();
            let core = word
                .strip_suffix(['.', ',', ';'])
                .or(word
                    .strip_suffix(':')
                    .filter(|it| it.matches(':').count() != 1))
                .unwrap_or(word);
            let is_link = core.contains("://") || core.contains("www.");
            let is_code = from > 2 && core.len() == from;
            let is_markup =
                core.contains(is_active) || core.starts_with("--") || is_link || is_shorthand(word);
            pieces.push(if is_markup && !is_code {
                code_span(core) + &word[core.len()..]
            } else {
                word.to_owned()
            });
        }
        pieces.join(" ")
    }

    fn code(&self, text: &str) -> String {
        code_span(&self.masks.apply(text))
    }
}

/// What a tracker turns into an emoji, or a link to an issue or a commit: `:tada:`, `GH-1`, `d8eb484`.
fn is_shorthand(word: &str) -> bool {
    let is_issue = |(_, number): (&str, &str)| number.starts_with(char::is_numeric);
    let is_commit = |it: &str| it.len() >= 7 && it.chars().all(|c| c.is_ascii_hexdigit());
    let mut parts = word.split(|c: char| !c.is_alphanumeric() && c != '-');
    word.matches(':').count() > 1
        || parts.any(|it| {
            is_commit(it)
                || (it.starts_with(char::is_alphabetic) && it.split_once('-').is_some_and(is_issue))
        })
}

fn code_span(text: &str) -> String {
    let text = if text.is_empty() {
        "\"\"".into()
    } else {
        one_line(text)
    };
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn one_line(text: &str) -> String {
    let spelled = |c: char| match c {
        _ if c.is_control() => " ".into(),
        _ if words::sets_direction(c) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    text.chars().map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_prose_becomes_code() {
        let writer = Writer {
            masks: Masks::default(),
        };
        assert_eq!(
            writer.prose("see <img/src=x>, [a](b) and @all.\n# ``x"),
            "see `<img/src=x>`, `[a](b)` and `@all`. `#` ``` ``x ```"
        );
        assert_eq!(
            writer.prose(":tada: and (GH-1) at d8eb484: built-in, 10-20."),
            "`:tada:` and `(GH-1)` at `d8eb484`: built-in, 10-20."
        );
        assert_eq!(
            writer.prose("Run `pip install a_b`, not `<b> c`d or ` @all"),
            "Run `pip install a_b`, not `` `<b> c`d `` or `` ` `` `@all`"
        );
    }
}
