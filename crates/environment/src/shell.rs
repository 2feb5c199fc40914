//! Values as shells, `.env` files and the output of `env` spell them.

use crate::statement::{Scope, Unfinished, Value, starts_with_any};

const LAUNCHERS: &[&str] = &[
    "bash", "bazel", "docker", "ipython", "jupyter", "mpiexec", "mpirun", "nohup", "nsys",
    "pytest", "sbatch", "sh", "srun", "time", "torchrun", "uv",
];

/// One word with its quotes and variables resolved, and the text after it.
pub fn word<'a>(text: &'a str, scope: Scope) -> Result<(Value, &'a str), Unfinished> {
    let mut value = Value::default();
    let mut quote = None;
    let mut rest = text;
    loop {
        let mut chars = rest.chars();
        match (chars.next(), quote) {
            (None, None) => break,
            (None, Some(_)) => return Err(Unfinished),
            (Some(c), None) if c.is_whitespace() || ";`".contains(c) => break,
            (Some(c), Some(open)) if c == open => quote = None,
            (Some(c @ ('"' | '\'')), None) => quote = Some(c),
            // Inside single quotes the backslash stays, but it is never what the writer meant.
            (Some('\\'), _) if chars.as_str().starts_with('\n') => drop(chars.next()),
            (Some(c), Some('\'')) => value.text.push(c),
            (Some('\\'), _) => match chars.clone().next() {
                None => return Err(Unfinished),
                Some(' ' | '"' | '\'' | '$') => value.text.extend(chars.next()),
                Some(_) => value.text.push('\\'),
            },
            (Some('$'), None) if chars.as_str().starts_with('\'') => {
                let (inside, after) = chars.as_str()[1..].split_once('\'').ok_or(Unfinished)?;
                value.text += &inside.replace("\\n", "\n").replace("\\t", "\t");
                chars = after.chars();
            }
            (Some('$'), _) => chars = expansion(rest, scope, &mut value).chars(),
            (Some(c), _) => {
                value.is_computed |= c == '~' && rest.len() == text.len();
                value.text.push(c);
            }
        }
        rest = chars.as_str();
    }
    Ok((value, rest))
}

/// Reads `$NAME`, `${NAME:-…}`, `$env:NAME` or `$(…)`, and returns the text after it.
fn expansion<'a>(text: &'a str, scope: Scope, value: &mut Value) -> &'a str {
    let body = &text[1..];
    let name_in = |text: &'a str| text.split(|c| !is_name_char(c)).next().unwrap_or_default();
    let (name, after) = match body.chars().next() {
        Some(open @ ('{' | '(')) => {
            let close = if open == '{' { '}' } else { ')' };
            let after = body.split_once(close).map_or("", |(_, after)| after);
            (name_in(&body[1..]), after)
        }
        _ => {
            let inner = body.strip_prefix("env:").or(body.strip_prefix("Env:"));
            let body = inner.unwrap_or(body);
            body.split_at(name_in(body).len())
        }
    };
    if name.is_empty() {
        value.text.push('$');
        return body;
    }
    scope.expand(name, &text[..text.len() - after.len()], value);
    after
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A value that has spaces but no quotes, as `env` prints it. It ends where a command begins.
pub fn unquoted<'a>(text: &'a str, scope: Scope) -> Result<(Value, &'a str), Unfinished> {
    if text.ends_with(" \\") {
        return Err(Unfinished);
    }
    let pieces = text.split_inclusive(char::is_whitespace).enumerate();
    let own = pieces.take_while(|(index, piece)| *index == 0 || !ends_value(piece.trim_end()));
    let end = own.map(|(_, piece)| piece.len()).sum();
    let end = text[..end].find(['`', ';']).unwrap_or(end);
    let mut value = Value::default();
    let joined = text[..end].replace("\\\n", "");
    let mut rest = joined.trim();
    while let Some(dollar) = rest.find('$') {
        value.text.push_str(&rest[..dollar]);
        rest = expansion(&rest[dollar..], scope, &mut value);
    }
    value.text.push_str(rest);
    Ok((value, &text[end..]))
}

fn ends_value(word: &str) -> bool {
    let is_assignment = word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(is_name_char)
    });
    let is_flag = word.starts_with('-');
    let is_script = word.starts_with("./") || word.ends_with(".py") || word.ends_with(".sh");
    is_assignment
        || word.starts_with(['#', '&', '|'])
        || !is_flag && (is_script || is_python(word) || LAUNCHERS.contains(&word))
}

fn is_python(word: &str) -> bool {
    let program = word.rsplit(['/', '\\', '!']).next().unwrap_or(word);
    let program = program.trim_end_matches(".exe");
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python"
}

/// The flags of a line that holds nothing else. A first line must have one of XLA's.
pub fn only_flags(line: &str, continues: bool) -> Option<&str> {
    let line = line.trim().trim_end_matches('\\').trim_end();
    let item = line.strip_prefix("- ").or(line.strip_prefix("* "));
    let mut flags = item.unwrap_or(line).trim_matches('`').trim_end_matches(',');
    for quote in ['"', '\''] {
        if let Some(opened) = flags.strip_prefix(quote) {
            flags = opened.strip_suffix(quote).unwrap_or(opened);
        } else if flags.matches(quote).count() % 2 == 1 {
            flags = flags.strip_suffix(quote).unwrap_or(flags);
        }
    }
    let flags = flags.trim();
    let mut is_quoted = false;
    let mut has_own = continues;
    for word in flags.split_whitespace() {
        let name = word.strip_prefix("--").unwrap_or_default();
        if !is_quoted && !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        has_own |= name.starts_with("xla");
        is_quoted ^= word.matches(['"', '\'']).count() % 2 == 1;
    }
    (has_own && !flags.is_empty()).then_some(flags)
}

/// The arguments of a Python command that XLA or JAX would take.
pub fn python_arguments(text: &str) -> Result<Vec<String>, Unfinished> {
    let mut words = text.split_whitespace();
    if !words.any(is_python) {
        return Ok(Vec::new());
    }
    if text.ends_with(" \\") {
        return Err(Unfinished);
    }
    let words = words.map(|word| word.trim_matches(['"', '\'', '`']));
    let is_ours = |word: &&str| starts_with_any(word, &["--xla", "--jax", "--nojax"]);
    Ok(words.filter(is_ours).map(str::to_owned).collect())
}
