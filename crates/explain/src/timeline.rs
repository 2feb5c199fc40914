//! Lays the compiles of a run out in lanes, with a bounded number of bars.

use whymiss_model::words::{self, duration};
use whymiss_model::{About, Compile, counts, grouped, of_slowest_rank};
use whymiss_report::{
    self as report, Bar, Function, Lane, OpenCompile, Phases, Timeline, cost_table,
};

use crate::{cost, signature};

const MAX_NAMED_LANES: usize = 6;
const MAX_BARS: f64 = 70.0;
/// In a run that is this many times as long as its compiles, they would be too thin to see.
const MAX_STRETCH: f64 = 6.0;

/// A compile with its place in the run.
type Placed<'a> = (usize, &'a Compile);

pub fn of(run: &str, compiles: &[Compile], framework: &About) -> Timeline {
    let placed = |it| (place(compiles, it), it);
    let all: Vec<Placed> = of_slowest_rank(compiles).into_iter().map(placed).collect();
    let phases = framework.phases.map(String::from);
    let (starts, note) = starts(&all);
    let start_of = |place| starts[all.partition_point(|it| it.0 < place)];
    let length = all
        .iter()
        .zip(&starts)
        .map(|(it, start)| start + it.1.phases.total())
        .fold(0.0, f64::max);
    let functions = cost::functions(run, compiles);
    let lane = |(name, own): (String, Vec<Placed>)| {
        let mut bars: Vec<Vec<Placed>> = Vec::new();
        for &it in &own {
            match bars
                .last_mut()
                .filter(|bar| start_of(it.0) - start_of(bar[0].0) < length / MAX_BARS)
            {
                Some(bar) => bar.push(it),
                None => bars.push(vec![it]),
            }
        }
        Lane {
            name,
            summary: summary(&own),
            bars: bars.iter().map(|it| bar(it, start_of, framework)).collect(),
        }
    };
    Timeline {
        run: run.to_owned(),
        length,
        note: note.map(Into::into),
        lanes: lanes(&all, &functions).into_iter().map(lane).collect(),
        table: cost_table(&Vec::from_iter(&functions), &phases, MAX_NAMED_LANES),
        phases,
    }
}

fn place(compiles: &[Compile], compile: &Compile) -> usize {
    (compile.id.0 - compiles[0].id.0) as usize
}

pub fn open(
    compiles: &[Compile],
    index: usize,
    listed: report::Compile,
    framework: &About,
) -> OpenCompile {
    let compile = &compiles[index];
    let earlier = compile
        .earlier
        .map(|it| &compiles[(it.id.0 - compiles[0].id.0) as usize]);
    let is_beside = |it: &&Compile| {
        it.rank == compile.rank
            && (it.function.name == compile.function.name
                || (it.is_operation() && compile.is_operation()))
    };
    let neighbours = [
        compiles[..index].iter().rfind(is_beside),
        compiles[index + 1..].iter().find(is_beside),
    ];
    OpenCompile {
        compile: listed,
        phases: compile.phases.in_words(framework.phases),
        reason: earlier.map(|it| signature::reason(compile, it)),
        signature: signature::section(compile, earlier),
        neighbours: neighbours
            .map(|it| it.map(|it| (place(compiles, it), it.lookups.last().copied()))),
    }
}

/// From 0, and why they are not the clock's if they are not.
fn starts(all: &[Placed]) -> (Vec<f64>, Option<&'static str>) {
    let clock: Vec<f64> = all
        .iter()
        .map(|it| it.1.start)
        .collect::<Option<_>>()
        .unwrap_or_default();
    let [first, last] =
        [f64::min, f64::max].map(|pick| clock.iter().copied().reduce(pick).unwrap_or(0.0));
    let seconds = || all.iter().map(|it| it.1.phases.total());
    // A collector may have stamped all the lines at once.
    let note = if clock.is_empty() || last - first < seconds().rev().skip(1).sum::<f64>() / 4.0 {
        "The evidence has no clock times, so the bars lie end to end."
    } else if last - first > MAX_STRETCH * seconds().sum::<f64>() {
        "The time between compiles is left out, so the bars lie end to end."
    } else {
        return (clock.iter().map(|it| it - first).collect(), None);
    };
    (
        seconds()
            .scan(0.0, |end, it| Some(std::mem::replace(end, *end + it)))
            .collect(),
        Some(note),
    )
}

fn lanes<'a>(all: &[Placed<'a>], functions: &[Function]) -> Vec<(String, Vec<Placed<'a>>)> {
    let named: Vec<&str> = functions
        .iter()
        .filter(|it| !it.is_operation)
        .take(MAX_NAMED_LANES)
        .map(|it| &*it.name)
        .collect();
    let place = |it: &Placed| {
        named
            .iter()
            .position(|name| *name == &*it.1.function.name)
            .unwrap_or(named.len() + usize::from(it.1.is_operation()))
    };
    let mut lanes = grouped(all.iter().copied(), place);
    lanes.sort_by_key(|it| place(&it[0]));
    let name = |own: &[Placed]| match own[0].1 {
        first
            if own
                .iter()
                .all(|it| it.1.function.name == first.function.name) =>
        {
            first.function.name.to_string()
        }
        first if first.is_operation() => "small operations".into(),
        _ => "other functions".into(),
    };
    lanes.into_iter().map(|own| (name(&own), own)).collect()
}

fn summary(own: &[Placed]) -> String {
    let counts = counts(own.iter().map(|it| it.1))
        .into_iter()
        .zip(["compile", "hit"])
        .filter(|it| it.0 > 0);
    let seconds = duration(own.iter().map(|it| it.1.phases.total()).sum());
    counts
        .map(|(count, noun)| words::count(count, noun))
        .chain([seconds])
        .collect::<Vec<_>>()
        .join(", ")
}

fn bar(own: &[Placed], start_of: impl Fn(usize) -> f64, framework: &About) -> Bar {
    let ((first, compile), (last, final_one)) = (own[0], own[own.len() - 1]);
    let phases: Phases = own.iter().map(|it| it.1.phases).sum();
    let is_repeat = own.iter().any(|it| it.1.repeats().is_some());
    let others = if own.len() > 1 {
        format!(" and {} more", own.len() - 1)
    } else {
        String::new()
    };
    let why = if is_repeat {
        ". A needless recompile"
    } else {
        ""
    };
    Bar {
        first,
        last,
        lookup: compile.lookups.last().copied(),
        start: start_of(first),
        end: start_of(last) + final_one.phases.total(),
        seconds: phases.each().map(|it| it.unwrap_or(0.0)),
        is_repeat,
        label: format!(
            "{}{others}: {}{why}",
            compile.function.name,
            phases.in_words(framework.phases)
        ),
    }
}
