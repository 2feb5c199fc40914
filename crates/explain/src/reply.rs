//! A report as Markdown for a ticket. Whatever came from the user's files stays text.

use itertools::{Itertools, chain};
use lazy_regex::regex_is_match;
use whymiss_model::words;
use whymiss_report::{Evidence, Finding, Layout, Report, Scope, Section, Severity, cost_table};

use crate::mask::{Masking, Masks};

const MAX_IN_FULL: usize = 3;
const MAX_FOLDED: usize = 10;
const MAX_FUNCTIONS: usize = 5;
const MAX_PROBLEMS: usize = 5;

/// The cause, its evidence, its fix and its cost. The rest is folded.
pub fn markdown(report: &Report, masking: Masking) -> String {
    let masks = Masks::of(report, masking);
    let writer = Writer { masks };
    let (headline, findings) = (&report.headline, &report.findings);
    let worst = findings.first().filter(|_| !headline.says_all);
    let worst = worst.map(|it| it.severity);
    // What puts the answer in doubt may come before the causes.
    let is_leading =
        |it: &&Finding| Some(it.severity) <= worst || (it.scope == Scope::Doubt && worst.is_some());
    let has_only_notes = worst == Some(Severity::Note);
    let most = if has_only_notes { 1 } else { MAX_IN_FULL };
    let leading = findings.iter().take_while(is_leading).take(most).count();
    let (leading, lesser) = findings.split_at(leading);
    let mut paragraphs = vec![format!("**{}**", writer.prose(&headline.text))];
    paragraphs.extend(leading.iter().map(|finding| writer.finding(finding)));

    let tables = chain(report.before_and_after.clone(), functions(report));
    let tables = tables.filter_map(|it| writer.table(&it));
    let folded = chain!(writer.in_brief(lesser), tables, writer.keys(report)).join("\n\n");
    let details = format!("<details><summary>More</summary>\n\n{folded}\n\n</details>");
    paragraphs.extend((!folded.is_empty()).then_some(details));
    let problems = whymiss_report::fold_problems(&report.problems);
    for problem in problems.iter().take(MAX_PROBLEMS) {
        let (file, message) = (writer.code(&problem.file), writer.prose(&problem.message));
        paragraphs.push(format!("Could not use {file}: {message}"));
    }
    paragraphs.join("\n\n") + "\n"
}

/// Those of the last run that has any.
fn functions(report: &Report) -> Option<Section> {
    let mut runs = report.runs.iter().filter(|_| report.has_phases());
    let run = runs.rfind(|it| !report.functions_of(it).is_empty())?;
    let functions = report.functions_of(run);
    Some(cost_table(&functions, &run.phases, MAX_FUNCTIONS))
}

struct Writer {
    masks: Masks,
}

impl Writer {
    fn finding(&self, finding: &Finding) -> String {
        let (kind, lead) = match finding.severity {
            Severity::Cause => ("Cause", "**Fix:** "),
            Severity::Warning => ("Warning", "**Fix:** "),
            Severity::Note => ("Note", ""),
        };
        let cost = finding
            .cost()
            .map_or(String::new(), |it| format!(" ({it})"));
        let evidence = finding.evidence.iter().map(|it| self.evidence(it));
        let consequences = finding.consequences.iter();
        let consequences = consequences.map(|it| format!("- as a result: {}", self.prose(it)));
        let command = finding.command.as_deref().unwrap_or_default();
        let indented = |line: &str| format!("    {}", one_line(line));
        let blocks = [
            format!("**{kind}{cost}:** {}", self.prose(&finding.summary)),
            evidence.chain(consequences).join("\n"),
            format!("{lead}{}", self.prose(&finding.advice)),
            self.masks.apply(command).lines().map(indented).join("\n"),
        ];
        blocks.iter().filter(|it| !it.is_empty()).join("\n\n")
    }

    fn in_brief(&self, findings: &[Finding]) -> Option<String> {
        let line = |it: &Finding| match it.severity {
            Severity::Note => format!("- {}", self.prose(&it.summary)),
            _ => format!("- {} {}", self.prose(&it.summary), self.prose(&it.advice)),
        };
        (!findings.is_empty()).then(|| findings.iter().take(MAX_FOLDED).map(line).join("\n"))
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
        Some(chain!(heading, rows, note).join("\n"))
    }

    fn evidence(&self, evidence: &Evidence) -> String {
        let values = evidence.values_as(|it| it.map_or("absent".into(), |it| self.code(it)));
        let place = words::led_by(" at ", evidence.at.as_ref().map(|it| self.code(it)));
        format!("- {}: {values}{place}", self.prose(&evidence.label))
    }

    /// With one or two lookups, their keys and where each came from.
    fn keys(&self, report: &Report) -> Option<String> {
        let lookups = report.lookups.iter().filter(|_| report.lookups.len() <= 2);
        let keys = lookups.filter_map(|it| Some((self.code(it.key.as_ref()?), it.key_source)));
        let lines = String::from_iter(keys.map(|(key, source)| format!("\n- {key} ({source})")));
        (!lines.is_empty()).then(|| format!("Keys:\n{lines}"))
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
            let is_emoji = word.matches(':').count() == 2;
            let core = word.strip_suffix(|c| ".,;".contains(c) || (c == ':' && !is_emoji));
            let core = core.unwrap_or(word);
            let is_link = core.contains("://") || core.contains("www.");
            let is_code = from > 2 && core.len() == from;
            let is_markup =
                core.contains(is_active) || core.starts_with("--") || is_link || is_shorthand(word);
            pieces.push(match is_markup && !is_code {
                true => code_span(core) + &word[core.len()..],
                false => word.to_owned(),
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
    let mut parts = word.split(|c: char| !c.is_alphanumeric() && c != '-');
    word.matches(':').count() > 1
        || parts.any(|it| regex_is_match!(r"(?i)^([0-9a-f]{7,}$|[a-z][^-]*-\d)", it))
}

fn code_span(text: &str) -> String {
    let text = one_line(if text.is_empty() { "\"\"" } else { text });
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
