//! Lays the compiles of a run out in lanes, with a bounded number of bars.

use itertools::{Itertools, zip_eq};
use whymiss_model::words::{self, duration, led_by};
use whymiss_model::{About, Compile, counts, grouped, of_slowest_rank};
use whymiss_report::{
    self as report, Bar, Function, Lane, OpenCompile, Phases, Timeline, cost_table,
};

use crate::ranks::compiles::name_ranks;
use crate::{cost, signature};

const MAX_NAMED_LANES: usize = 6;
const MAX_BARS: f64 = 70.0;
/// In a run that is this many times as long as its compiles, they would be too thin to see.
const MAX_STRETCH: f64 = 6.0;

/// The compiles of one run.
pub struct Layout<'a> {
    compiles: &'a [Compile],
    framework: &'a About,
    /// Those of the slowest rank.
    drawn: Vec<&'a Compile>,
    functions: Vec<Function>,
}

/// A compile with its start.
type Placed<'a> = (&'a Compile, f64);

impl<'a> Layout<'a> {
    pub fn of(compiles: &'a [Compile], framework: &'a About) -> Self {
        Self {
            compiles,
            framework,
            drawn: of_slowest_rank(compiles),
            functions: cost::functions("", compiles),
        }
    }

    pub fn timeline(&self, run: &str) -> Timeline {
        let phases = self.framework.phases.map(String::from);
        let (starts, note) = starts(&self.drawn);
        let all = zip_eq(self.drawn.iter().copied(), starts).collect_vec();
        let length = all.iter().map(end).fold(0.0, f64::max);
        let mut lanes = grouped(all, |it| self.lane_order(it.0));
        lanes.sort_by_key(|own| self.lane_order(own[0].0));
        Timeline {
            run: run.to_owned(),
            whose: self.whose(),
            length,
            note: note.map(Into::into),
            lanes: lanes.iter().map(|own| self.lane(own, length)).collect(),
            table: cost_table(&Vec::from_iter(&self.functions), &phases, MAX_NAMED_LANES),
            phases,
        }
    }

    pub fn open(&self, index: usize, listed: report::Compile) -> OpenCompile {
        let (compiles, compile) = (self.compiles, &self.compiles[index]);
        let earlier = compile.earlier.map(|it| it.id.0 - compiles[0].id.0);
        let earlier = earlier.map(|at| &compiles[at as usize]);
        let is_beside = |it: &&Compile| {
            let are_operations = it.is_operation() && compile.is_operation();
            it.lane() == compile.lane()
                && (it.function.name == compile.function.name || are_operations)
        };
        let before = compiles[..index].iter().rfind(is_beside);
        let after = compiles[index + 1..].iter().find(is_beside);
        let lanes = self.drawn.iter().map(|it| self.lane_order(it)).unique();
        let above = lanes.filter(|&it| it < self.lane_order(compile));
        OpenCompile {
            compile: listed,
            lane: (self.drawn[0].lane() == compile.lane()).then(|| above.count()),
            position: self.position(compile, earlier),
            phases: compile.phases.in_words(self.framework.phases),
            reason: earlier.map(|it| signature::reason(compile, it)),
            signature: signature::tree(compile, earlier),
            program: None,
            neighbours: [before, after].map(|it| Some(self.place(it?))),
        }
    }

    fn place(&self, compile: &Compile) -> usize {
        (compile.id.0 - self.compiles[0].id.0) as usize
    }

    /// The costliest functions come first, then all the others, then the operations.
    fn lane_order(&self, compile: &Compile) -> usize {
        let own = self.functions.iter().filter(|it| !it.is_operation);
        let mut named = own.take(MAX_NAMED_LANES);
        let place = named.position(|it| *it.name == *compile.function.name);
        place.unwrap_or(MAX_NAMED_LANES + usize::from(compile.is_operation()))
    }

    fn whose(&self) -> Option<String> {
        let count = self.compiles.iter().map(Compile::lane).unique().count();
        let ranks = self
            .compiles
            .iter()
            .filter_map(|it| it.repeats().and(it.rank));
        let ranks = ranks.unique().sorted().collect_vec();
        let alone = match ranks.len() {
            all if all == 0 || all == count => String::new(),
            1 => format!(" Only {} recompiles.", name_ranks(&ranks)),
            _ => format!(" Only {} recompile.", name_ranks(&ranks)),
        };
        (count > 1).then(|| match self.drawn[0].rank {
            Some(rank) => {
                format!("Rank {rank} is drawn: of {count} ranks, it waited longest.{alone}")
            }
            None => format!("Of {count} processes, the one that waited longest is drawn."),
        })
    }

    fn position(&self, compile: &Compile, earlier: Option<&Compile>) -> String {
        let is_own = |it: &&Compile| {
            it.lane() == compile.lane()
                && it.function.name == compile.function.name
                && !it.gave_up()
        };
        let own = self.compiles.iter().filter(is_own).collect_vec();
        let number = |of: &Compile| own.partition_point(|it| it.id <= of.id);
        let has_ranks = self.compiles.iter().any(|it| it.rank != compile.rank);
        let rank = led_by(" on rank ", compile.rank.filter(|_| has_ranks));
        let rest = rank + &led_by(", against compile ", earlier.map(number));
        match own.len() {
            _ if compile.gave_up() => format!("a call that ran uncompiled{rest}"),
            1 => format!("its only compile{rest}"),
            all => format!("compile {} of {all}{rest}", number(compile)),
        }
    }

    fn lane(&self, own: &[Placed], length: f64) -> Lane {
        let mut bars: Vec<Vec<Placed>> = Vec::new();
        for &it in own {
            match bars.last_mut() {
                Some(bar) if it.1 - bar[0].1 < length / MAX_BARS => bar.push(it),
                _ => bars.push(vec![it]),
            }
        }
        let own = own.iter().map(|it| it.0).collect_vec();
        let name = match own.iter().map(|it| &*it.function.name).all_equal_value() {
            Ok(name) => name,
            Err(_) if own[0].is_operation() => "small operations",
            Err(_) => "other functions",
        };
        let counts = zip_eq(counts(own.clone()), ["compile", "hit"]).filter(|it| it.0 > 0);
        let counts = counts.map(|(count, noun)| words::count(count, noun));
        Lane {
            name: name.into(),
            summary: counts.chain([duration(cost::seconds(&own))]).join(", "),
            bars: bars.iter().map(|it| self.bar(it)).collect(),
        }
    }

    fn bar(&self, own: &[Placed]) -> Bar {
        let ((first, start), last) = (own[0], own[own.len() - 1]);
        let phases: Phases = own.iter().map(|it| it.0.phases).sum();
        let repeat = own.iter().find(|it| it.0.repeats().is_some());
        let name = match own.len() - 1 {
            0 => first.function.name.to_string(),
            others => format!("{} and {others} more", first.function.name),
        };
        let why = repeat.map_or("", |_| ". A needless recompile");
        Bar {
            first: self.place(first),
            last: self.place(last.0),
            opens: self.place(repeat.map_or(first, |it| it.0)),
            start,
            end: end(&last),
            seconds: phases.each().map(|it| it.unwrap_or(0.0)),
            is_repeat: repeat.is_some(),
            label: format!("{name}: {}{why}", phases.in_words(self.framework.phases)),
        }
    }
}

fn end((compile, start): &Placed) -> f64 {
    start + compile.seconds()
}

/// From 0, and why they are not the clock's if they are not.
fn starts(all: &[&Compile]) -> (Vec<f64>, Option<&'static str>) {
    let clock: Option<Vec<f64>> = all.iter().map(|it| it.start).collect();
    let clock = clock.unwrap_or_default();
    let (&first, &last) = clock.iter().minmax().into_option().unwrap_or((&0.0, &0.0));
    let seconds = || all.iter().map(|it| it.seconds());
    // A collector may have stamped all the lines at once.
    let note = if clock.is_empty() || last - first < seconds().rev().skip(1).sum::<f64>() / 4.0 {
        "The evidence has no clock times, so the bars lie end to end."
    } else if last - first > MAX_STRETCH * seconds().sum::<f64>() {
        "The time between compiles is left out, so the bars lie end to end."
    } else {
        return (clock.iter().map(|it| it - first).collect(), None);
    };
    let starts = seconds().scan(0.0, |end, it| Some(std::mem::replace(end, *end + it)));
    (starts.collect(), Some(note))
}
