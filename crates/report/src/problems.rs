use indexmap::IndexMap;

use crate::Problem;

const MAX_SHOWN: usize = 20;
/// Begins the list of formats that ends the message about a file of no known kind.
const LIST_OF_FORMATS: &str = " whymiss reads: ";

/// The problems as a person should see them: files with one message are counted, and the list of
/// formats is given once. Of many the last is kept, since it may say why the reading stopped.
pub fn fold_problems(problems: &[Problem]) -> Vec<Problem> {
    let mut alike = IndexMap::new();
    for Problem { file, message } in problems {
        alike.entry(message).or_insert((file, 0)).1 += 1;
    }
    let middle = MAX_SHOWN..alike.len().saturating_sub(1);
    let left_out = (!middle.is_empty()).then(|| alike.drain(middle).map(|it| it.1.1).sum());

    let mut has_listed = false;
    let fold = |(message, (file, count)): (&String, (&String, usize))| Problem {
        file: match count - 1 {
            0 => file.clone(),
            1 => format!("{file} and 1 other file"),
            others => format!("{file} and {others} other files"),
        },
        message: match message.split_once(LIST_OF_FORMATS) {
            Some((what, _)) if std::mem::replace(&mut has_listed, true) => what.to_owned(),
            _ => message.clone(),
        },
    };
    let mut folded: Vec<Problem> = alike.into_iter().map(fold).collect();
    if let Some(count) = left_out.map(|count: usize| format!("{count} more problems")) {
        folded.insert(
            MAX_SHOWN,
            Problem::new(count, "the JSON report lists them."),
        );
    }
    folded
}
