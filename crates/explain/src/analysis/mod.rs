//! From artefacts to runs, pairs and findings.

mod order;
mod reruns;
mod views;

use std::collections::HashSet;
use std::ops::Range;

use whymiss_ingest::{Contents, Harm};
use whymiss_model::agreed;
use whymiss_model::{
    Artefacts, Assembly, Budget, Compiled, Detail, Exhibit, Extent, Finding, Found, Inspected, Run,
    RunKind, distinct, paths,
};
use whymiss_report::{LoadedFile, LookupId, Problem, Severity, Side, Verdict};

use crate::audit;
use crate::causes::{evidence_incomplete, key_collision, repeated_work, same_log_twice, time_lost};
use crate::compare::Pair;
use crate::merge::merge;
use crate::ranks::compare_ranks;

/// How one framework makes runs of the artefacts of one side.
pub type Assemble<D> = fn(&Artefacts, &mut Budget) -> Assembly<D>;

pub struct File {
    pub loaded: LoadedFile,
    pub contents: Contents,
    /// Its place in the order that the user gave. Files that came together have the same.
    pub turn: u32,
}

/// Everything that follows from the loaded files.
pub struct Analysis<D> {
    files: Vec<LoadedFile>,
    /// Indexed by id.
    lookups: Vec<Inspected<D>>,
    runs: Vec<PlacedRun>,
    pairs: Vec<Pair>,
    verdict: Option<Verdict>,
    findings: Vec<Finding>,
    problems: Vec<Problem>,
    /// By side: the problems because of which lookups may be missing.
    losses: [Vec<Problem>; 2],
    exhibits: Vec<Exhibit>,
}

struct PlacedRun {
    side: Side,
    kind: RunKind,
    name: String,
    origin: String,
    extent: Extent,
    lookups: Range<usize>,
    compiles: Vec<Compiled>,
}

impl<D: Detail> Analysis<D> {
    pub fn of(files: &[File], frameworks: &[Assemble<D>]) -> Self {
        let mut analysis = Self {
            files: Vec::new(),
            lookups: Vec::new(),
            runs: Vec::new(),
            pairs: Vec::new(),
            verdict: None,
            findings: Vec::new(),
            problems: Vec::new(),
            losses: Default::default(),
            exhibits: Vec::new(),
        };
        // A file of which nothing is used does not make a second run.
        let is_usable = |side| {
            files
                .iter()
                .any(|it| it.loaded.side == side && !it.contents.found.is_empty())
        };
        let has_two_sides = is_usable(Side::A) && is_usable(Side::B);
        let mut is_ordered = true;
        let found = [Side::A, Side::B].map(|side| {
            let of_side: Vec<_> = files.iter().filter(|f| f.loaded.side == side).collect();
            analysis.list_files(side, &of_side);
            let mut found: Vec<Found> = of_side
                .iter()
                .flat_map(|file| file.contents.found.clone())
                .collect();
            whymiss_ingest::manifest::restore_equal_files(&mut found);
            analysis.findings.extend(same_log_twice::detect(&mut found));
            let (artefacts, mut budget) = (Artefacts::new(found.clone()), Budget::default());
            for assemble in frameworks {
                let mut assembly = assemble(&artefacts, &mut budget);
                is_ordered &= order::sort_launches(&mut assembly.runs, &of_side, &artefacts);
                analysis.add(
                    side,
                    assembly,
                    has_two_sides.then_some(["A", "B"][side as usize]),
                );
            }
            analysis.problems.extend(budget.refusal.clone());
            analysis.losses[side as usize].extend(budget.refusal);
            found
        });
        analysis.problems = distinct(analysis.problems).collect();
        if has_two_sides {
            analysis.compare_sides(same_log_twice::of_sides(&found));
        } else {
            analysis.compare_reruns(is_ordered);
        }
        analysis.audit();
        analysis.gather_findings();
        analysis
    }

    pub fn lookup(&self, id: LookupId) -> Option<&Inspected<D>> {
        self.lookups.get(id.0 as usize)
    }

    fn add(&mut self, side: Side, assembly: Assembly<D>, letter: Option<&str>) {
        for mut run in assembly.runs {
            run.name = match letter {
                Some(letter) if !run.name.is_empty() => format!("{letter}: {}", run.name),
                _ if run.name.is_empty() => letter.unwrap_or("A").to_owned(),
                _ => run.name,
            };
            self.place(side, run);
        }
        self.losses[side as usize].extend(assembly.losses);
        self.findings.extend(assembly.findings);

        self.problems.extend(assembly.problems);
        for mut exhibit in assembly.exhibits {
            if let Some(letter) = letter {
                exhibit.title = format!("{} ({letter})", exhibit.title);
            }
            self.exhibits.push(exhibit);
        }
    }

    fn list_files(&mut self, side: Side, files: &[&File]) {
        let found = files.iter().flat_map(|file| &file.contents.found);
        let keys = found.filter(|it| it.artefact.settles_key());
        let settled: HashSet<&str> = keys.map(|it| paths::folder(&it.path)).collect();
        for file in files {
            self.files.push(file.loaded.clone());
            for (problem, harm) in &file.contents.problems {
                self.problems.push(problem.clone());
                let is_loss = match harm {
                    Harm::None => false,
                    Harm::Unusable => !settled.contains(paths::folder(&problem.file)),
                    Harm::Unread => true,
                };
                self.losses[side as usize].extend(is_loss.then(|| problem.clone()));
            }
        }
    }

    fn place(&mut self, side: Side, mut run: Run<D>) {
        let start = self.lookups.len();
        let ids = run
            .compiles
            .iter_mut()
            .filter_map(|it| it.compile.lookup.as_mut());
        ids.for_each(|id| id.0 += start as u32);
        for mut inspected in run.lookups {
            inspected.lookup.id = LookupId(self.lookups.len() as u32);
            inspected.lookup.run.clone_from(&run.name);
            self.lookups.push(inspected);
        }
        for mut finding in run.findings {
            finding
                .lookups
                .iter_mut()
                .for_each(|id| id.0 += start as u32);
            self.findings.push(finding);
        }
        if run.kind == RunKind::Launch {
            let launch = &self.lookups[start..];
            self.findings.extend(time_lost::detect(launch));
            if let Some((findings, matrix)) = compare_ranks(launch, &run.extent) {
                self.findings.extend(findings);
                self.exhibits.push(matrix);
            }
        }
        if self.lookups.len() > start || !run.compiles.is_empty() {
            self.runs.push(PlacedRun {
                side,
                kind: run.kind,
                name: run.name,
                origin: run.origin,
                extent: run.extent,
                compiles: run.compiles,
                lookups: start..self.lookups.len(),
            });
        }
    }

    fn audit(&mut self) {
        let runs = self
            .runs
            .iter()
            .map(|run| &self.lookups[run.lookups.clone()]);
        let keyed = audit::keyed(runs);
        let different = self.pairs.iter().filter(|it| it.verdict != Verdict::Same);
        let explained = different.map(|pair| pair.b).collect();
        self.findings.extend(key_collision::detect(&keyed));
        self.findings
            .extend(repeated_work::detect(&keyed, &explained));
    }

    fn causes_of_pairs(&self) -> HashSet<&'static str> {
        let findings = self.pairs.iter().flat_map(|it| &it.findings);
        findings.map(|it| it.cause.id).collect()
    }

    /// Says which ranks a difference between two runs concerns, unless it is all of them.
    fn name_ranks(&mut self) {
        let later: HashSet<_> = self
            .pairs
            .iter()
            .map(|it| self.lookups[it.b.0 as usize].lookup.rank)
            .collect();
        let of_pairs = self.causes_of_pairs();
        for finding in self
            .findings
            .iter_mut()
            .filter(|it| of_pairs.contains(it.cause.id))
        {
            let lookups: Vec<_> = finding
                .lookups
                .iter()
                .map(|id| &self.lookups[id.0 as usize].lookup)
                .collect();
            let ranks: HashSet<_> = lookups.iter().filter_map(|it| it.rank).collect();
            if (1..later.len()).contains(&ranks.len()) {
                *finding = finding
                    .clone()
                    .place("only on", crate::ranks::compiles::ranks_of(&lookups));
            }
        }
    }

    /// Of several runs, says which one has a cause that is not about a pair.
    fn name_runs(&mut self) {
        let of_pairs = self.causes_of_pairs();
        let is_own =
            |it: &&mut Finding| it.severity == Severity::Cause && !of_pairs.contains(it.cause.id);
        for finding in self
            .findings
            .iter_mut()
            .filter(is_own)
            .filter(|_| !self.pairs.is_empty())
        {
            if let Some(run) = agreed(
                finding
                    .lookups
                    .iter()
                    .map(|id| &self.lookups[id.0 as usize].lookup.run),
            ) {
                *finding = finding.clone().place("only in", run);
            }
        }
    }

    fn gather_findings(&mut self) {
        let of_pairs = self.pairs.iter().flat_map(|pair| pair.findings.clone());
        let of_lookups = self.lookups.iter().flat_map(Inspected::own_findings);
        let others = std::mem::take(&mut self.findings);
        let all = of_pairs.chain(of_lookups).chain(others);
        self.findings = merge(all, |id| self.lookup(id)?.lookup.module.as_deref());
        let mut costs = crate::cost::Costs::default();
        self.runs
            .iter()
            .for_each(|run| costs.add_run(&run.compiles));
        costs.rank(
            &mut self.findings,
            &self.pairs.iter().map(|it| it.b).collect(),
        );
        self.name_ranks();
        self.name_runs();
        let has_answer = self.verdict.is_some() || !self.lookups.is_empty();
        let incomplete = evidence_incomplete::detect(self.losses.iter().flatten());
        if let Some(finding) = incomplete.filter(|_| has_answer) {
            // It comes first, unless a cause was found that holds regardless.
            let place = match self.verdict {
                Some(Verdict::CannotTell) => 0,
                _ => self
                    .findings
                    .partition_point(|it| it.severity < finding.severity),
            };
            self.findings.insert(place, finding);
        }
    }
}
