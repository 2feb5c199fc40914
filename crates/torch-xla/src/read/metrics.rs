//! The metrics report, and the summary of it that `pt-xla-profiler` prints.

use std::collections::BTreeMap;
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
        let metrics = &mut self.metrics;
        let open = self.open.remove(&line.rank).unwrap_or_default();
        let Some((kind, [first, count, steps])) = GRAMMAR.read(line.text) else {
            return Next::Trigger;
        };
        match kind {
            Kind::Name => {
                let name = words::shorten(first.trim(), 100);
                self.open.insert(line.rank, name);
                return Next::Line;
            }
            Kind::Samples => {
                metrics.raise(&open, &first);
                self.open.insert(line.rank, open);
                return Next::Line;
            }
            Kind::Value => metrics.raise(&open, &first),
            Kind::Total if open == "CompileTime" => {
                let both = [metrics.compile_seconds, seconds(first.trim())];
                metrics.compile_seconds = both.into_iter().flatten().reduce(f64::max);
            }
            Kind::Step => metrics.raise("MarkStep", first.split(']').next().unwrap_or_default()),
            Kind::Frequent => {
                metrics.raise(first.trim(), &count);
                metrics.raise("MarkStep", &steps);
            }
            Kind::NotLowered => {
                let names = first.split([',', ' ']);
                names.for_each(|it| metrics.raise(&words::shorten(it, 100), ""));
            }
            Kind::Total => {}
        }
        Next::Trigger
    }

    fn kept(&self) -> usize {
        self.open.len()
    }

    fn finish(self: Box<Self>) -> Reading {
        let has_content = |it: &Metrics| it.compiles.is_some() || !it.fallbacks.is_empty();
        super::reading(Some(self.metrics).filter(has_content), Vec::new())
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
        let known = match name {
            "CompileTime" => &mut self.compiles,
            "MarkStep" => &mut self.syncs,
            "ExecuteTime" => &mut self.executions,
            "TransferFromDeviceTime" | "TransferFromServerTime" => &mut self.reads_from_device,
            _ if name.starts_with("aten::") && self.fallbacks.len() < MAX_OPERATIONS => {
                self.fallbacks.entry(name.to_owned()).or_default()
            }
            _ => return,
        };
        *known = count.trim().parse().ok().max(*known);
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
