use itertools::chain;

use crate::{Function, Phases, Row, Section, Tone, duration};

/// The functions of one run as a table. Operations outside `jit` share a row, as do all the
/// functions after the first `most`.
pub fn cost_table(functions: &[&Function], phases: &[String; 4], most: usize) -> Section {
    let (operations, own): (Vec<&Function>, Vec<_>) =
        functions.iter().partition(|it| it.is_operation);
    let (named, others) = own.split_at(own.len().min(most));
    let mut rows: Vec<Row> = named.iter().map(|it| row(&it.name, &[it])).collect();
    for (rest, what) in [
        (others, "other functions"),
        (&operations[..], "kinds of small operation"),
    ] {
        rows.extend(match rest {
            [] => None,
            [only] => Some(row(&only.name, rest)),
            _ => Some(row(&format!("{} {what}", rest.len()), rest).with_tone(Tone::Muted)),
        });
    }
    let mut columns = vec!["function", "compiles", "hits"];
    columns.extend(phases.iter().map(String::as_str).chain(["in all"]));
    Section::table("Where the time went", &columns, rows)
}

fn row(name: &str, functions: &[&Function]) -> Row {
    let phases: Phases = functions.iter().map(|it| it.phases).sum();
    let count = |of: fn(&&Function) -> u64| match functions.iter().map(of).sum() {
        0 => String::new(),
        count => count.to_string(),
    };
    let counts = [count(|it| it.compiles), count(|it| it.hits)];
    let total = Some(phases.total()).filter(|&it| it > 0.0);
    let seconds = chain(phases.each(), [total]).map(|it| it.map(duration).unwrap_or_default());
    Row::new(chain!([name.to_owned()], counts, seconds))
}
