//! The needless compiles of one function, and the words that all frameworks' causes use for them.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::{ChangeKind, CompileId, CompileResult, EvidenceKind, Scope};

use crate::{Cause, Compile, Difference, Finding, Leaf, distinct, grouped, words};

const MAX_VALUES: usize = 256;
const MAX_SHOWN: usize = 4;
const VALUE_LENGTH: usize = 120;

pub struct Recompiles {
    /// The first that is needless, and the compile that it repeats.
    pub first: Compile,
    pub earlier: Compile,
    /// The one at which the framework gave up, if it did.
    pub gave_up: Option<Compile>,
    pub ids: Vec<CompileId>,
    pub seconds: Option<f64>,
    pub series: Vec<Series>,
    /// How many of them have a program that had been compiled before.
    pub same_programs: usize,
    /// How many of them differ in nothing that the evidence shows.
    pub unexplained: usize,
    places: HashMap<(Rc<str>, ChangeKind), usize>,
}

/// The values that one leaf took, each once.
pub struct Series {
    pub path: Rc<str>,
    pub kind: ChangeKind,
    pub is_inside: bool,
    /// `None` where it was absent.
    pub values: Vec<Option<Rc<Leaf>>>,
}

/// One of the reasons in a function's finding. Its summary is a clause.
pub struct Reason {
    pub kind: ChangeKind,
    /// What changed, as [`names`] gives it. It may be empty.
    pub subject: String,
    pub finding: Finding,
}

impl Recompiles {
    pub fn starting_with(earlier: &Compile, first: &Compile) -> Self {
        Self {
            first: first.clone(),
            earlier: earlier.clone(),
            gave_up: None,
            ids: Vec::new(),
            seconds: None,
            series: Vec::new(),
            same_programs: 0,
            unexplained: 0,
            places: HashMap::new(),
        }
    }

    pub fn add(&mut self, compile: &Compile, differences: Vec<Difference>) {
        self.ids.push(compile.id);
        if compile.result == CompileResult::GaveUp {
            self.gave_up = Some(compile.clone());
        }
        if compile.seconds() > 0.0 {
            self.seconds = Some(self.seconds.unwrap_or(0.0) + compile.seconds());
        }
        for Difference {
            path,
            kind,
            sides,
            is_inside,
            ..
        } in differences
        {
            let place = *self
                .places
                .entry((path.clone(), kind))
                .or_insert(self.series.len());
            if place == self.series.len() {
                self.series.push(Series {
                    path,
                    kind,
                    is_inside,
                    values: Vec::new(),
                });
            }
            let known = &mut self.series[place].values;
            for value in sides {
                if known.len() == MAX_VALUES || !known.contains(&value) {
                    // The last is always kept, to show how far it went.
                    known.truncate(MAX_VALUES - 1);
                    known.push(value);
                }
            }
        }
    }

    /// Those that are reasons by themselves. `None` if there are none.
    pub fn of(&self, kinds: &[ChangeKind]) -> Option<Vec<&Series>> {
        let wanted = self
            .series
            .iter()
            .filter(|it| !it.is_inside && kinds.contains(&it.kind));
        Some(Vec::from_iter(wanted)).filter(|it| !it.is_empty())
    }

    /// What differs within the arguments that are new objects, or else within the function.
    pub fn inside(&self, of_function: bool) -> Vec<&Series> {
        let objects = self.of(&[ChangeKind::Object]).unwrap_or_default();
        let is_of_argument =
            |part: &Series| objects.iter().any(|it| part.path.starts_with(&*it.path));
        self.series
            .iter()
            .filter(|it| it.is_inside && is_of_argument(it) != of_function)
            .collect()
    }
}

impl Series {
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.values.iter().flatten().map(|it| &**it)
    }

    pub fn shown(&self) -> Vec<String> {
        let show = |it: &Option<Rc<Leaf>>| {
            it.as_ref()
                .map_or("absent".into(), |it| it.shown(self.kind).to_string())
        };
        let values = self
            .values
            .iter()
            .map(show)
            .filter(|_| self.leaves().next().is_some());
        distinct(values).collect()
    }
}

impl Cause {
    /// With the values of the series as its evidence.
    pub fn reason(&'static self, clause: impl AsRef<str>, series: &[&Series]) -> Reason {
        Reason {
            kind: series
                .iter()
                .map(|it| it.kind)
                .min()
                .unwrap_or(ChangeKind::Other),
            subject: names(series),
            finding: Finding {
                scope: Scope::Recompiles,
                ..self.finding(clause)
            }
            .series(series),
        }
    }
}

impl Reason {
    pub fn with(self, change: impl FnOnce(Finding) -> Finding) -> Self {
        Self {
            finding: change(self.finding),
            ..self
        }
    }
}

impl Finding {
    /// Leaves that changed alike share a line, and those that are left out are counted.
    pub fn series(mut self, series: &[&Series]) -> Self {
        let valued = series
            .iter()
            .map(|&it| (it, it.shown()))
            .filter(|it| it.1.len() > 1 || it.0.values.len() == 1 && !it.1.is_empty());
        let mut groups = grouped(valued, |it| it.1.clone());
        groups.sort_by_key(|alike| alike[0].0.values.contains(&None));
        for alike in groups.iter().take(MAX_SHOWN) {
            let label = words::list(
                distinct(alike.iter().map(|it| &it.0.path)),
                if alike.len() > 3 { 1 } else { 3 },
            );
            self = match &alike[0].1[..] {
                [a, b] => self.program(&label, words::around_difference([a, b], VALUE_LENGTH)),
                values => self.program(&label, words::chain(values)),
            };
        }
        match groups.iter().skip(MAX_SHOWN).map(Vec::len).sum() {
            0 => self,
            rest => self.with(
                EvidenceKind::Fact,
                "also changed",
                words::count(rest, "other value"),
            ),
        }
    }
}

/// "`tokens`", or "`a`, `b` and 738 more".
pub fn names(series: &[&Series]) -> String {
    let quoted = |path: &Rc<str>| {
        if path.contains(' ') {
            path.to_string()
        } else {
            format!("`{path}`")
        }
    };
    let paths = Vec::from_iter(distinct(series.iter().map(|it| &it.path)));
    words::list(
        paths.iter().copied().map(quoted),
        if paths.len() > 3 { 2 } else { 3 },
    )
}

/// Whether [`names`] gives several, for the verb after it.
pub fn several(series: &[&Series]) -> bool {
    series.iter().any(|it| it.path != series[0].path)
}
