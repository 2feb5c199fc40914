//! Finds where a statement gives a value to a variable, in whichever language.

use whymiss_ingest::text::TriggerMatch;

use crate::statement::{
    Parsed, Scope, Stated, Unfinished, Value, begins_statement, last_of, starts_with_any,
};
use crate::{python, shell};

pub struct Assignment<'a> {
    pub name: &'a str,
    /// `None` unsets it.
    pub value: Option<Value>,
    /// It has no quotes and runs to the end of the line, so the next line may hold more flags.
    pub may_go_on: bool,
}

/// A value, and the text after it.
type Reading<'a> = Result<Option<(Value, &'a str)>, Unfinished>;

const SETTERS: &[&str] = &[
    "export", "declare", "typeset", "local", "env", "%env", "%set_env", "ENV", "setenv", "set",
    "SET", "setx", "sudo", "unset", "RUN",
];

pub fn assignments<'a>(text: &'a str, known: &Stated) -> Result<Vec<Assignment<'a>>, Unfinished> {
    let mut found = Vec::new();
    let mut read_up_to = 0;
    for (start, name) in python::names(text) {
        if start < read_up_to || !matters(name) {
            continue;
        }
        let (lead, tail) = (last_of(&text[..start]), &text[start + name.len()..]);
        let scope = Scope { name, known };
        let (value, may_go_on) = if setter(lead) == Some("unset") {
            (None, false)
        } else if let Some((value, rest)) = value(lead, tail, found.is_empty(), scope)? {
            read_up_to = text.len() - rest.len();
            let holds_flags = name.ends_with("_FLAGS") || name.ends_with("_ARGS");
            let is_open = rest.is_empty() && !text.trim_end().ends_with(['"', '\'', ')']);
            (Some(value), holds_flags && is_open)
        } else {
            continue;
        };
        found.push(Assignment {
            name,
            value,
            may_go_on,
        });
    }
    Ok(found)
}

/// A quick test that is true wherever [`assignments`] would find the variable.
pub fn may_assign(found: &TriggerMatch) -> bool {
    let (before, word, after) = (found.before, found.word, found.after);
    if !is_ours(word) {
        return false;
    }
    let text = after.trim_start_matches(' ');
    let has_value = match text.bytes().next() {
        None | Some(b'=' | b'+' | b'"' | b'\'') => true,
        _ if is_logger(word) => false,
        Some(b':') => {
            // A launcher's prefix may end in a colon too.
            let field = before.strip_suffix(':');
            field.is_none_or(|it| it.ends_with([']', '>'])) || text[1..].starts_with([' ', '\t'])
        }
        Some(b'|' | b'\t') => true,
        Some(_) => after.len() > text.len() + 1,
    };
    let command = || before_options(last_of(before).trim_end_matches("PT_"));
    has_value || is_named(before.trim_end_matches("PT_")) || ends_with_setter(command())
}

fn ends_with_setter(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_alphabetic()) && SETTERS.iter().any(|it| text.ends_with(it))
}

/// Such as `JAX_train`, which is a variable only where it is plainly set.
fn is_logger(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn is_ours(name: &str) -> bool {
    const NAMES: &[&str] = &[
        "CPU_NUM_DEVICES",
        "CUDA_VISIBLE_DEVICES",
        "GPU_NUM_DEVICES",
        "LIBTPU_INIT_ARGS",
        "PJRT_DEVICE",
        "PYTHONHASHSEED",
        "TPU_LIBRARY_PATH",
        "TPU_MEGACORE",
        "TPU_VISIBLE_CHIPS",
        "TPU_VISIBLE_DEVICES",
    ];
    starts_with_any(name, &["JAX_", "XLA_", "PT_XLA_"]) || NAMES.contains(&name)
}

fn matters(name: &str) -> bool {
    const SECRET: &[&str] = &[
        "TOKEN",
        "SECRET",
        "PASS_",
        "PASSW",
        "CREDENTIAL",
        "AUTH",
        "MTLS",
    ];
    let is_secret = || {
        let is_key = name.ends_with("_KEY") && !name.contains("CACHE") && !name.contains("PRNG");
        is_key || SECRET.iter().any(|word| name.contains(word))
    };
    name.starts_with(|c: char| c.is_ascii_uppercase()) && is_ours(name) && !is_secret()
}

/// Without the options and the other variables that it ends with.
fn before_options(lead: &str) -> &str {
    let mut rest = lead.trim_end_matches(['"', '\'']).trim_end();
    while let Some((before, option)) = rest.rsplit_once(char::is_whitespace)
        && (option.starts_with('-') || matters(option))
    {
        rest = before.trim_end();
    }
    rest
}

/// The command that sets a variable, if the lead ends with one and its options.
fn setter(lead: &str) -> Option<&'static str> {
    let rest = before_options(lead);
    let setter = SETTERS.iter().find(|&setter| {
        let before = rest.strip_suffix(setter);
        let is_joined = |c| shell::is_name_char(c) || c == '(';
        before.is_some_and(|it| !it.ends_with(is_joined) && begins_statement(it))
    });
    setter.copied()
}

fn value<'a>(lead: &str, tail: &'a str, is_first: bool, scope: Scope) -> Reading<'a> {
    let quote = lead.chars().next_back().filter(|c| "\"'".contains(*c));
    if is_named(lead) {
        return named_value(tail, scope);
    }
    if let Some(tail) = quote.and_then(|quote| tail.strip_prefix(quote)) {
        return keyed_value(&lead[..lead.len() - 1], tail.trim_start(), scope);
    }
    let setter = setter(lead);
    let is_powershell = lead.to_ascii_lowercase().ends_with("$env:");
    let is_option = is_launcher_option(lead);
    let is_stated = setter.is_some() || is_option || !is_first || begins_statement(lead);
    if !is_stated || lead.ends_with(['$', '{', '%']) {
        return Ok(None);
    }
    let added = tail.trim_start().strip_prefix('+');
    let tail = added.unwrap_or(tail);
    let reading = match (tail.strip_prefix('='), quote) {
        (Some(text), Some(quote)) => {
            let (inside, rest) = text.split_once(quote).unwrap_or((text, ""));
            Some((Value::exact(inside), rest))
        }
        _ if is_powershell => match tail.trim_start().strip_prefix('=') {
            Some(text) => Some(shell::word(text.trim_start(), scope)?),
            None => None,
        },
        (Some(text), None) if is_option => Some(option_value(lead, text, scope)?),
        (Some(text), None) => Some(match setter {
            Some("export") if !text.starts_with('-') => shell::word(text, scope)?,
            Some(_) if text.starts_with(' ') => (Value::default(), text),
            _ => plain(text, scope)?,
        }),
        (None, _) => spaced_value(lead, tail, setter, scope)?,
    };
    Ok(match added {
        Some(_) => reading.map(|it| added_to_earlier(it, scope)),
        None => reading,
    })
}

fn is_named(lead: &str) -> bool {
    lead.trim_end_matches(['"', '\'', ':', '=', ' '])
        .ends_with("name")
}

/// As in `docker run -e`, `mpirun -x` and `srun --export=ALL,`.
fn is_launcher_option(lead: &str) -> bool {
    let mut words = lead.trim_end_matches(['"', '\'']).split_whitespace();
    let option = words.next_back().unwrap_or_default();
    let is_long = option.starts_with("--") && (option.contains("env") || option.contains("export"));
    is_long || matches!(option, "-e" | "-x" | "-env" | "-genv") && setter(lead).is_none()
}

/// Slurm's `--export=` takes a list with commas.
fn option_value<'a>(lead: &str, text: &'a str, scope: Scope) -> Parsed<'a> {
    match text.split_once(',') {
        Some((first, rest)) if lead.contains("--export") && !first.contains([' ', '"', '\'']) => {
            Ok((Value::exact(first), rest))
        }
        _ => shell::word(text, scope),
    }
}

fn plain<'a>(text: &'a str, scope: Scope) -> Parsed<'a> {
    let trimmed = text.trim_start();
    if trimmed.starts_with(['"', '\'']) || trimmed.starts_with("$'") {
        shell::word(trimmed, scope)
    } else {
        shell::unquoted(text, scope)
    }
}

/// After a colon as in YAML, after ` = `, in a table's next cell, or after `setenv NAME`.
fn spaced_value<'a>(lead: &str, tail: &'a str, setter: Option<&str>, scope: Scope) -> Reading<'a> {
    let text = tail.trim_start_matches([' ', '\t']);
    let gap = &tail[..tail.len() - text.len()];
    let is_table = lead.trim().is_empty() && (gap.len() > 1 || gap == "\t");
    let takes_space = setter.is_some_and(|setter| !matches!(setter, "export" | "declare" | "env"));
    let mut chars = text.chars();
    Ok(match (chars.next(), chars.as_str().trim_start()) {
        (Some('='), text) if text.starts_with(['"', '\'', '(']) => {
            Some(python::expression(text, scope)?)
        }
        // Between two colons stands a logger's name, as in `INFO:JAX_train:88: loss 0.1`.
        (Some(':'), _) if lead.ends_with(':') => None,
        (Some(c), _) if c != '=' && setter.is_none() && is_logger(scope.name) => None,
        (Some(':'), text) => Some(scalar(text, scope)?),
        (Some('='), text) if !text.starts_with('=') => Some(plain(text, scope)?),
        (Some('|'), text) if lead.trim_end().ends_with('|') => {
            let (cell, rest) = text.split_once('|').unwrap_or((text, ""));
            Some((Value::exact(cell.trim().trim_matches('`')), rest))
        }
        (Some(_), _) if is_table || takes_space && !gap.is_empty() => {
            let (mut value, rest) = plain(text, scope)?;
            // PowerShell cuts a long value to fit its table.
            value.is_computed |= value.text.ends_with("...") || value.text.ends_with('…');
            Some((value, rest))
        }
        _ => None,
    })
}

/// YAML's value. That of a block comes on the next lines.
fn scalar<'a>(text: &'a str, scope: Scope) -> Parsed<'a> {
    match text.trim_end() {
        ">" | ">-" | "|" | "|-" => Ok((Value::default(), "")),
        _ if text.starts_with('"') => python::expression(text, scope),
        _ => plain(text, scope),
    }
}

/// Kubernetes has `name: NAME`, and then `value: …`.
fn named_value<'a>(tail: &'a str, scope: Scope) -> Reading<'a> {
    let rest = tail.trim_start_matches(|c: char| c.is_whitespace() || "\"',".contains(c));
    if rest.is_empty() {
        return Err(Unfinished);
    }
    let after_key = rest.strip_prefix("value").unwrap_or_default();
    let text = after_key.trim_start_matches(['"', '\'', ' ']);
    let text = text.strip_prefix([':', '=']).map(str::trim_start);
    text.map(|text| scalar(text, scope)).transpose()
}

/// After a name in quotes: `os.environ["NAME"] = …`, `{"NAME": …}` or `setdefault("NAME", …)`.
fn keyed_value<'a>(lead: &str, tail: &'a str, scope: Scope) -> Reading<'a> {
    let callers = ["setdefault(", "putenv(", "setenv(", "Variable("];
    let after_index = tail.strip_prefix(']').unwrap_or_default().trim_start();
    if let Some(text) = after_index.strip_prefix("+=") {
        let added = python::expression(text, scope)?;
        return Ok(Some(added_to_earlier(added, scope)));
    }
    let text = match tail.split_at_checked(1) {
        Some((":", text)) if !lead.trim_end().ends_with(char::is_alphabetic) => Some(text),
        Some((",", text)) if callers.iter().any(|it| lead.trim_end().ends_with(it)) => Some(text),
        _ if after_index.starts_with("==") => None,
        _ => after_index.strip_prefix('='),
    };
    text.map(|text| python::expression(text, scope)).transpose()
}

fn added_to_earlier<'a>((mut value, rest): (Value, &'a str), scope: Scope) -> (Value, &'a str) {
    let added = std::mem::take(&mut value.text);
    scope.expand(scope.name, "…", &mut value);
    value.text += &added;
    (value, rest)
}
