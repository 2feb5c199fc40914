//! The metrics report, and the summary of it that `pt-xla-profiler` prints.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use whymiss_ingest::text::grammar::{Grammar, Phrase};
use whymiss_ingest::text::{Line, LineReader, Next, Reading, clock};
use whymiss_model::{Artefact, words};

#[derive(Clone, Copy)]
enum Kind {
    Name,
    Samples,
    Value,
    Total,
    Step,
    Frequent,
    NotLowered,
}

#[rustfmt::skip]
static GRAMMAR: LazyLock<Grammar<Phrase<Kind>>> = LazyLock::new(|| Grammar::new(&[
    (Kind::Name, "[Metric: ]{name}"),
    (Kind::Name, "[Counter: ]{name}"),
    (Kind::Samples, "TotalSamples: {count}"),
    (Kind::Value, "Value: {count}"),
    (Kind::Total, "Accumulator: {time}"),
    // What `XLA_METRICS_FILE` has above each report.
    (Kind::Step, "[MetricsData; step=]{count}"),
    (Kind::Frequent, "[pt-xla-profiler: ]{name} too frequent: {count} counts during {steps} steps"),
    (Kind::NotLowered, "[pt-xla-profiler: ]Op(s) not lowered: {names}"),
]));

const MAX_OPERATIONS: usize = 100;

/// The counts only grow, so the greatest are those of the last report, and of the slowest rank.
#[derive(Default)]
pub struct Metrics {
    pub compiles: Option<u64>,
    pub compile_seconds: Option<f64>,
    syncs: Option<u64>,
    executions: Option<u64>,
    pub reads_from_device: Option<u64>,
    /// The operations that ran on the CPU, each with its count where that is given.
    pub fallbacks: BTreeMap<String, Option<u64>>,
}

impl Artefact for Metrics {
    fn description(&self) -> String {
        "PyTorch/XLA metrics".into()
    }
}

#[derive(Default)]
pub struct MetricsReader {
    metrics: Metrics,
    /// By rank: the metric or counter whose values come next.
    open: BTreeMap<Option<u32>, String>,
}

impl LineReader for MetricsReader {
    fn triggers(&self) -> &'static [&'static str] {
        &GRAMMAR.triggers
    }

    fn read(&mut self, line: &Line) -> Next {
        let (open, metrics) = (
            self.open.remove(&line.rank).unwrap_or_default(),
            &mut self.metrics,
        );
        match GRAMMAR.read::<3>(line.text) {
            Some((Kind::Name, [name, ..])) => {
                _ = self
                    .open
                    .insert(line.rank, words::shorten(name.trim(), 100))
            }
            Some((Kind::Samples, [count, ..])) => {
                metrics.raise(&open, &count);
                self.open.insert(line.rank, open);
            }
            Some((Kind::Value, [count, ..])) => metrics.raise(&open, &count),
            Some((Kind::Total, [time, ..])) if open == "CompileTime" => {
                metrics.compile_seconds = metrics
                    .compile_seconds
                    .into_iter()
                    .chain(seconds(time.trim()))
                    .reduce(f64::max);
            }
            Some((Kind::Step, [count, ..])) => {
                metrics.raise("MarkStep", count.split(']').next().unwrap_or_default())
            }
            Some((Kind::Frequent, [name, count, steps])) => {
                metrics.raise(name.trim(), &count);
                metrics.raise("MarkStep", &steps);
            }
            Some((Kind::NotLowered, [names, ..])) => names
                .split([',', ' '])
                .for_each(|it| metrics.raise(&words::shorten(it, 100), "")),
            _ => {}
        }
        if self.open.contains_key(&line.rank) {
            Next::Line
        } else {
            Next::Trigger
        }
    }

    fn kept(&self) -> usize {
        self.open.len()
    }

    fn finish(self: Box<Self>) -> Reading {
        let mut reading = Reading::default();
        if self.metrics.compiles.is_some() || !self.metrics.fallbacks.is_empty() {
            reading.artefacts.push(Rc::new(self.metrics));
        }
        reading
    }
}

impl Metrics {
    /// Under `torch.compile` a step makes no sync, and each compile makes two.
    pub fn steps(&self) -> Option<u64> {
        let are_steps = |&syncs: &u64| {
            syncs.abs_diff(self.compiles.unwrap_or(0).saturating_mul(2)) > 4
                || self.executions.is_none_or(|it| it / 10 < syncs)
        };
        self.syncs.filter(are_steps).or(self.executions)
    }

    fn raise(&mut self, name: &str, count: &str) {
        if let Some(known) = self.count_of(name) {
            *known = count.trim().parse().ok().max(*known);
        }
    }

    fn count_of(&mut self, name: &str) -> Option<&mut Option<u64>> {
        match name {
            "CompileTime" => Some(&mut self.compiles),
            "MarkStep" => Some(&mut self.syncs),
            "ExecuteTime" => Some(&mut self.executions),
            "TransferFromDeviceTime" | "TransferFromServerTime" => {
                Some(&mut self.reads_from_device)
            }
            _ if name.starts_with("aten::") && self.fallbacks.len() < MAX_OPERATIONS => {
                Some(self.fallbacks.entry(name.to_owned()).or_default())
            }
            _ => None,
        }
    }
}

/// Each unit is printed rounded to the nearest, while its floor is taken off: 100.2 s is `02m40s200ms`.
fn seconds(text: &str) -> Option<f64> {
    let parts = clock::duration_parts(text)?;
    let add = |rest: f64, (place, &(count, unit)): (usize, &(f64, f64))| {
        let was_rounded_up = rest >= unit / 2.0 && count >= if place == 0 { 2.0 } else { 1.0 };
        rest + (count - f64::from(u8::from(was_rounded_up))) * unit
    };
    Some(parts.iter().enumerate().rev().fold(0.0, add))
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounded_units_are_read_as_they_were_measured() {
        let read = ["02m40s200ms000.000us", "02s600ms", "02h32m40s", "07s210ms"]
            .map(|it| (super::seconds(it).unwrap() * 100.0).round());
        assert_eq!(read, [10020.0, 160.0, 550_000.0, 721.0]);
    }
}
