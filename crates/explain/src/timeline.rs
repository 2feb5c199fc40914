//! Lays the compiles of a run out in lanes, with a bounded number of bars.

use std::collections::BTreeSet;

use whymiss_model::words::{self, duration};
use whymiss_model::{About, Compile, counts, distinct, grouped, of_slowest_rank};
use whymiss_report::CompileResult::GaveUp;
use whymiss_report::{
    self as report, Bar, Function, Lane, OpenCompile, Phases, Timeline, cost_table,
};

use crate::ranks::compiles::name_ranks;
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
        whose: all.first().and_then(|it| whose(compiles, it.1)),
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

fn whose(compiles: &[Compile], drawn: &Compile) -> Option<String> {
    let count = distinct(compiles.iter().map(Compile::lane)).count();
    let recompiling = compiles.iter().filter(|it| it.repeats().is_some());
    let ranks = Vec::from_iter(BTreeSet::from_iter(recompiling.filter_map(|it| it.rank)));
    let alone = match ranks.len() {
        0 => String::new(),
        all if all == count => String::new(),
        1 => format!(" Only {} recompiles.", name_ranks(&ranks)),
        _ => format!(" Only {} recompile.", name_ranks(&ranks)),
    };
    (count > 1).then(|| match drawn.rank {
        Some(rank) => format!("Rank {rank} is drawn: of {count} ranks, it waited longest.{alone}"),
        None => format!("Of {count} processes, the one that waited longest is drawn."),
    })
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
        it.lane() == compile.lane()
            && (it.function.name == compile.function.name
                || (it.is_operation() && compile.is_operation()))
    };
    let neighbours = [
        compiles[..index].iter().rfind(is_beside),
        compiles[index + 1..].iter().find(is_beside),
    ];
    let drawn = of_slowest_rank(compiles).into_iter();
    let drawn = Vec::from_iter(drawn.map(|it| (place(compiles, it), it)));
    let lanes = lanes(&drawn, &cost::functions("", compiles));
    OpenCompile {
        compile: listed,
        lane: lanes
            .iter()
            .position(|(_, own)| own.iter().any(|it| it.0 == index)),
        position: position(compiles, compile, earlier),
        phases: compile.phases.in_words(framework.phases),
        reason: earlier.map(|it| signature::reason(compile, it)),
        signature: signature::tree(compile, earlier),
        program: None,
        neighbours: neighbours.map(|it| Some(place(compiles, it?))),
    }
}

fn position(compiles: &[Compile], compile: &Compile, earlier: Option<&Compile>) -> String {
    let is_own =
        |it: &&Compile| it.lane() == compile.lane() && it.function.name == compile.function.name;
    let own = Vec::from_iter(
        compiles
            .iter()
            .filter(is_own)
            .filter(|it| it.result != GaveUp)
            .map(|it| it.id),
    );
    let number = |it: &Compile| own.partition_point(|&id| id <= it.id);
    let has_ranks = compiles.iter().any(|it| it.rank != compile.rank);
    let parts = [
        Some(match own.len() {
            _ if compile.result == GaveUp => "a call that ran uncompiled".into(),
            1 => "its only compile".into(),
            all => format!("compile {} of {all}", number(compile)),
        }),
        compile
            .rank
            .filter(|_| has_ranks)
            .map(|it| format!(" on rank {it}")),
        earlier.map(|it| format!(", against compile {}", number(it))),
    ];
    parts.into_iter().flatten().collect()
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
    let repeat = own.iter().find(|it| it.1.repeats().is_some());
    let is_repeat = repeat.is_some();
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
        opens: repeat.map_or(first, |it| it.0),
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
