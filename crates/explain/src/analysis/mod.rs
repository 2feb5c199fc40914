//! From artefacts to runs, pairs and findings.

mod baseline;
mod captures;
mod findings;
mod gate;
mod growth;
mod headline;
mod order;
mod overview;
mod reruns;
mod views;

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use whymiss_ingest::{Contents, Harm};
use whymiss_model::{
    Artefacts, Assembly, Budget, Compile, CompileLimits, Description, Exhibit, Extent, Finding,
    Found, Inspected, Run, RunKind, distinct, paths,
};
use whymiss_report::{CompileId, LoadedFile, LookupId, Problem, Scope, Severity, Side, Verdict};

pub use self::gate::{Conditions, GateResult};
use crate::causes::{
    compiled_in_each_process, key_collision, nothing_recorded, rank_stops_early, repeated_work,
    same_log_twice,
};
use crate::compare::Pair;
use crate::ranks::compare_ranks;
use crate::{Framework, audit, recompiles};

pub struct File {
    pub loaded: LoadedFile,
    pub contents: Contents,
    /// Its place in the order that the user gave. Files that came together have the same.
    pub turn: u32,
}

/// Everything that follows from the loaded files.
#[derive(Default)]
pub struct Analysis {
    files: Vec<LoadedFile>,
    /// Compiles within these are intended.
    declared: CompileLimits,
    runs: Vec<PlacedRun>,
    /// These two are indexed by id.
    compiles: Vec<Compile>,
    lookups: Vec<Inspected>,
    pairs: Vec<Pair>,
    /// For each compile, the same one in the run that its own is compared with.
    partners: Vec<Option<CompileId>>,
    verdict: Option<Verdict>,
    findings: Vec<Finding>,
    problems: Vec<Problem>,
    /// By side: the problems because of which compiles may be missing.
    losses: [Vec<Problem>; 2],
    exhibits: Vec<Exhibit>,
}

struct PlacedRun {
    framework: &'static dyn Framework,
    side: Side,
    kind: RunKind,
    name: Rc<str>,
    origin: String,
    extent: Extent,
    compiles: Range<usize>,
    lookups: Range<usize>,
    /// The place of the run that it is compared with.
    follows: Option<usize>,
    /// Whether a later launch of the same program is loaded.
    is_earlier: bool,
}

impl Analysis {
    pub fn of(
        files: &[File],
        frameworks: &[&'static dyn Framework],
        declared: &CompileLimits,
    ) -> Self {
        let mut analysis = Self {
            declared: declared.clone(),
            ..Self::default()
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
            let found = analysis.take_files(side, &of_side);
            let (artefacts, mut budget) = (Artefacts::new(found.clone()), Budget::default());
            let foreign = |own: usize| {
                let others = frameworks.iter().enumerate().filter(|it| it.0 != own);
                others.flat_map(|it| it.1.folders(&artefacts)).collect()
            };
            let assemble = |(place, it): (usize, &&dyn Framework)| {
                it.assemble(&artefacts, &foreign(place), &mut budget)
            };
            let mut assemblies = Vec::from_iter(frameworks.iter().enumerate().map(assemble));
            analysis.problems.extend(budget.refusal.clone());
            let losses = &mut analysis.losses[side as usize];
            losses.extend(
                assemblies
                    .iter()
                    .flat_map(|it| it.losses.clone())
                    .chain(budget.refusal),
            );
            captures::complete(&mut assemblies, &artefacts, losses.is_empty());
            for (&framework, mut assembly) in frameworks.iter().zip(assemblies) {
                is_ordered &= order::sort_launches(&mut assembly.runs, &of_side);
                analysis.add(
                    framework,
                    side,
                    assembly,
                    has_two_sides.then_some(["A", "B"][side as usize]),
                );
            }
            found
        });
        analysis.problems = distinct(analysis.problems).collect();
        analysis.partners = vec![None; analysis.compiles.len()];
        match has_two_sides {
            true => analysis.compare_sides(same_log_twice::of_sides(&found)),
            false => analysis.compare_reruns(is_ordered),
        }
        analysis.audit();
        analysis.gather_findings();
        let has_answer = !analysis.compiles.is_empty()
            || analysis
                .lookups
                .iter()
                .any(|it| it.lookup.key.is_some() || it.program.digest.is_some())
            || analysis.findings.iter().any(|it| {
                it.severity == Severity::Cause
                    || it.command.is_some()
                    || it.scope == Scope::Recompiles
            });
        if !has_answer
            && found.iter().any(|it| {
                Artefacts::new(it.clone())
                    .of::<Description>()
                    .next()
                    .is_some()
            })
        {
            let place = analysis
                .findings
                .partition_point(|it| it.severity < Severity::Note);
            analysis.findings.insert(place, nothing_recorded::finding());
        }
        analysis
    }

    pub fn lookup(&self, id: LookupId) -> Option<&Inspected> {
        self.lookups.get(id.0 as usize)
    }

    fn compiles_of(&self, run: &PlacedRun) -> &[Compile] {
        &self.compiles[run.compiles.clone()]
    }

    /// The one that the answer is about: the last launch, or else the last of whatever there is.
    fn last_run(&self) -> Option<&PlacedRun> {
        self.runs.iter().max_by_key(|it| {
            (
                it.side,
                it.kind == RunKind::Launch,
                !it.compiles.is_empty() || it.lookups.is_empty(),
            )
        })
    }

    /// Lists them with their problems, and gives what they hold, with no launch twice.
    fn take_files(&mut self, side: Side, files: &[&File]) -> Vec<Found> {
        let (mut found, copies) = same_log_twice::without_copies(files, &mut self.findings);
        whymiss_ingest::manifest::restore_equal_files(&mut found);
        let keys = found.iter().filter(|it| it.artefact.settles_key());
        let settled: HashSet<&str> = keys.map(|it| paths::folder(&it.path)).collect();
        for file in files {
            self.files.push(file.loaded.clone());
            let is_of_copy = |it: &Problem| {
                paths::upwards(&it.file).any(|it| copies.contains(&(file.loaded.id, it.into())))
            };
            for (problem, harm) in file
                .contents
                .problems
                .iter()
                .filter(|it| !is_of_copy(&it.0))
            {
                self.problems.push(problem.clone());
                let is_loss = match harm {
                    Harm::None => false,
                    Harm::Unusable => !settled.contains(paths::folder(&problem.file)),
                    Harm::Unread => true,
                };
                self.losses[side as usize].extend(is_loss.then(|| problem.clone()));
            }
        }
        found
    }

    fn add(
        &mut self,
        framework: &'static dyn Framework,
        side: Side,
        assembly: Assembly,
        letter: Option<&str>,
    ) {
        for mut run in assembly.runs {
            run.name = match letter {
                Some(letter) if !run.name.is_empty() => format!("{letter}: {}", run.name),
                _ if run.name.is_empty() => letter.unwrap_or("A").to_owned(),
                _ => run.name,
            };
            self.place(framework, side, run);
        }
        self.findings.extend(assembly.findings);
        self.problems.extend(assembly.problems);
        for mut exhibit in assembly.exhibits {
            if let Some(letter) = letter {
                exhibit.title = format!("{} ({letter})", exhibit.title);
            }
            self.exhibits.push(exhibit);
        }
    }

    /// Finds what is wrong within the run, and turns its ids into places in the report.
    fn place(&mut self, framework: &'static dyn Framework, side: Side, mut run: Run) {
        run.compiles
            .iter_mut()
            .zip(0..)
            .for_each(|(it, place)| it.id = CompileId(place));
        for it in run.compiles.iter_mut().filter(|it| it.is_remembered) {
            (it.phases, it.start, it.result) = Default::default();
            it.cache = whymiss_model::CacheUse::Declined;
        }
        run.findings.extend(recompiles::find(
            &mut run.compiles,
            framework,
            &self.declared,
        ));
        run.findings.extend(compiled_in_each_process::detect(
            &run.compiles,
            framework.about(),
        ));
        // Where compiles were left out, any rank may seem to stop.
        if self.losses[side as usize].is_empty() {
            run.findings
                .extend(rank_stops_early::detect(&run.compiles, &run.extent));
        }
        let is_kept = !run.is_empty() || run.extent.is_captured;
        let (compiles, lookups) = (self.compiles.len(), self.lookups.len());
        let shift = |of_compiles: &mut dyn Iterator<Item = &mut CompileId>,
                     of_lookups: &mut [LookupId]| {
            of_compiles.for_each(|id| id.0 += compiles as u32);
            of_lookups.iter_mut().for_each(|id| id.0 += lookups as u32);
        };
        for it in &mut run.compiles {
            shift(
                &mut it
                    .earlier
                    .iter_mut()
                    .map(|it| &mut it.id)
                    .chain([&mut it.id]),
                &mut it.lookups,
            );
        }
        run.findings
            .iter_mut()
            .for_each(|it| shift(&mut it.compiles.iter_mut(), &mut it.lookups));
        for (inspected, place) in run.lookups.iter_mut().zip(lookups as u32..) {
            (inspected.lookup.id, inspected.lookup.run) = (LookupId(place), run.name.clone());
        }
        // A log of a million compiles is moved, not copied.
        match compiles {
            0 => self.compiles = run.compiles,
            _ => self.compiles.append(&mut run.compiles),
        }
        self.lookups.append(&mut run.lookups);
        self.findings.append(&mut run.findings);
        if let Some((findings, matrix)) =
            compare_ranks(&self.lookups[lookups..]).filter(|_| run.kind == RunKind::Launch)
        {
            self.findings.extend(findings);
            self.exhibits.push(matrix);
        }
        self.runs.extend(is_kept.then(|| PlacedRun {
            framework,
            side,
            kind: run.kind,
            name: run.name.into(),
            origin: run.origin,
            extent: run.extent,
            compiles: compiles..self.compiles.len(),
            lookups: lookups..self.lookups.len(),
            follows: None,
            is_earlier: false,
        }));
    }

    fn audit(&mut self) {
        let runs = self
            .runs
            .iter()
            .map(|run| &self.lookups[run.lookups.clone()]);
        let keyed = audit::keyed(runs);
        let different = self.pairs.iter().filter(|it| it.verdict != Verdict::Same);
        let repeats = self.compiles.iter().filter(|it| it.repeats().is_some());
        let explained = different
            .map(|pair| pair.b)
            .chain(repeats.flat_map(|it| it.lookups.clone()))
            .collect();
        self.findings.extend(key_collision::detect(&keyed));
        self.findings
            .extend(repeated_work::detect(&keyed, &explained));
    }
}
