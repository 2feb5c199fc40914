//! The needless compiles of one function, and the words that all frameworks' causes use for them.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use whymiss_report::{ChangeKind, CompileId, Scope};

use crate::{Cause, Compile, Difference, Finding, Leaf, grouped, words};

const MAX_VALUES: usize = 256;
const MAX_SHOWN: usize = 4;
const VALUE_LENGTH: usize = 120;

#[derive(Default)]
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
            ..Self::default()
        }
    }

    pub fn add(&mut self, compile: &Compile, differences: Vec<Difference>) {
        self.ids.push(compile.id);
        if compile.gave_up() {
            self.gave_up = Some(compile.clone());
        }
        if compile.seconds() > 0.0 {
            self.seconds = Some(self.seconds.unwrap_or(0.0) + compile.seconds());
        }
        for it in differences {
            let next = self.series.len();
            let place = *self
                .places
                .entry((it.path.clone(), it.kind))
                .or_insert(next);
            self.series.extend((place == next).then(|| Series {
                path: it.path,
                kind: it.kind,
                is_inside: it.is_inside,
                values: Vec::new(),
            }));
            let known = &mut self.series[place].values;
            for value in it.sides {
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
        let all = self.series.iter();
        let wanted = all.filter(|it| !it.is_inside && kinds.contains(&it.kind));
        Some(Vec::from_iter(wanted)).filter(|it| !it.is_empty())
    }

    /// What differs within the arguments that are new objects, or else within the function.
    pub fn inside(&self, of_function: bool) -> Vec<&Series> {
        let objects = self.of(&[ChangeKind::Object]).unwrap_or_default();
        let is_of_argument =
            |part: &Series| objects.iter().any(|it| part.path.starts_with(&*it.path));
        let parts = self.series.iter().filter(|it| it.is_inside);
        Vec::from_iter(parts.filter(|it| is_of_argument(it) != of_function))
    }
}

impl Series {
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf> {
        self.values.iter().flatten().map(|it| &**it)
    }

    pub fn shown(&self) -> Vec<String> {
        if self.leaves().next().is_none() {
            return Vec::new();
        }
        let show = |it: &Option<Rc<Leaf>>| match it {
            Some(leaf) => leaf.shown(self.kind).to_string(),
            None => "absent".into(),
        };
        self.values.iter().map(show).unique().collect()
    }
}

impl Cause {
    /// With the values of the series as its evidence.
    pub fn reason(&'static self, clause: impl AsRef<str>, series: &[&Series]) -> Reason {
        let kinds = series.iter().map(|it| it.kind);
        let mut finding = self.finding(clause).series(series);
        finding.scope = Scope::Recompiles;
        Reason {
            kind: kinds.min().unwrap_or(ChangeKind::Other),
            subject: names(series),
            finding,
        }
    }
}

impl Reason {
    pub fn with(self, change: impl FnOnce(Finding) -> Finding) -> Self {
        let finding = change(self.finding);
        Self { finding, ..self }
    }
}

impl Finding {
    /// Leaves that changed alike share a line, and those that are left out are counted.
    pub fn series(mut self, series: &[&Series]) -> Self {
        let all = series.iter().map(|&it| (it, it.shown()));
        let valued = all.filter(|it| it.1.len() > 1 || it.0.values.len() == 1 && !it.1.is_empty());
        let mut groups = grouped(valued, |it| it.1.clone());
        groups.sort_by_key(|alike| alike[0].0.values.contains(&None));
        for alike in groups.iter().take(MAX_SHOWN) {
            let paths = alike.iter().map(|it| &it.0.path).unique();
            let label = words::list(paths, if alike.len() > 3 { 1 } else { 3 });
            self = match &alike[0].1[..] {
                [a, b] => self.program(&label, words::around_difference([a, b], VALUE_LENGTH)),
                values => self.program(&label, words::chain(values)),
            };
        }
        match groups.iter().skip(MAX_SHOWN).map(Vec::len).sum() {
            0 => self,
            rest => self.fact("also changed", words::count(rest, "other value")),
        }
    }
}

/// "`tokens`", or "`a`, `b` and 738 more".
pub fn names(series: &[&Series]) -> String {
    let quoted = |it: &&Series| match it.path.contains(' ') {
        true => it.path.to_string(),
        false => format!("`{}`", it.path),
    };
    let paths = series.iter().map(quoted).unique().collect_vec();
    words::list(&paths, if paths.len() > 3 { 2 } else { 3 })
}

/// Whether [`names`] gives several, for the verb after it.
pub fn several(series: &[&Series]) -> bool {
    series.iter().any(|it| it.path != series[0].path)
}
