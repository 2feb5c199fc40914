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
use std::ops::{Index, Range};
use std::rc::Rc;

use itertools::Itertools;
use whymiss_ingest::{Contents, Harm};
use whymiss_model::{
    About, Artefacts, Assembly, Budget, CacheUse, Compile, CompileLimits, Description, Exhibit,
    Extent, Finding, Found, Inspected, Run, RunKind, paths,
};
use whymiss_report::{CompileId, LoadedFile, LookupId, Problem, Scope, Side, Verdict};

pub use self::captures::Running;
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

impl PlacedRun {
    fn about(&self) -> &'static About {
        self.framework.about()
    }

    fn is_launch(&self) -> bool {
        self.kind == RunKind::Launch
    }
}

impl Index<CompileId> for Analysis {
    type Output = Compile;

    fn index(&self, id: CompileId) -> &Compile {
        &self.compiles[id.0 as usize]
    }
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
        let usable = files.iter().filter(|it| !it.contents.found.is_empty());
        let has_two_sides = !usable.map(|it| it.loaded.side).all_equal();
        let mut is_ordered = true;
        let found = [(Side::A, "A"), (Side::B, "B")].map(|(side, letter)| {
            let of_side: Vec<_> = files.iter().filter(|f| f.loaded.side == side).collect();
            let found = analysis.take_files(side, &of_side);
            let assemblies = analysis.assemble(side, &Artefacts::new(found.clone()), frameworks);
            for (&framework, mut assembly) in frameworks.iter().zip(assemblies) {
                is_ordered &= order::sort_launches(&mut assembly.runs, &of_side);
                analysis.add(framework, side, assembly, has_two_sides.then_some(letter));
            }
            found
        });
        analysis.problems = analysis.problems.into_iter().unique().collect();
        analysis.partners = vec![None; analysis.compiles.len()];
        match has_two_sides {
            true => analysis.compare_sides(same_log_twice::of_sides(&found)),
            false => analysis.compare_reruns(is_ordered),
        }
        analysis.audit();
        analysis.gather_findings();
        let is_described = || Artefacts::new(found.concat()).of::<Description>().count() > 0;
        if !analysis.has_answer() && is_described() {
            let place = analysis.findings.partition_point(|it| !it.is_note());
            analysis.findings.insert(place, nothing_recorded::finding());
        }
        analysis
    }

    pub fn lookup(&self, id: LookupId) -> Option<&Inspected> {
        self.lookups.get(id.0 as usize)
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    fn compiles_of(&self, run: &PlacedRun) -> &[Compile] {
        &self.compiles[run.compiles.clone()]
    }

    fn lookups_of(&self, run: &PlacedRun) -> &[Inspected] {
        &self.lookups[run.lookups.clone()]
    }

    fn launches(&self) -> impl Iterator<Item = &PlacedRun> {
        self.runs.iter().filter(|it| it.is_launch())
    }

    /// Whether nothing of it is known to be missing.
    fn is_whole(&self, run: &PlacedRun) -> bool {
        self.losses[run.side as usize].is_empty() && !run.extent.has_ended_early()
    }

    /// The one that the answer is about: the last launch, or else the last of whatever there is.
    fn last_run(&self) -> Option<&PlacedRun> {
        self.runs.iter().max_by_key(|it| {
            let has_only_lookups = it.compiles.is_empty() && !it.lookups.is_empty();
            (it.side, it.is_launch(), !has_only_lookups)
        })
    }

    fn has_answer(&self) -> bool {
        let is_known = |it: &Inspected| it.lookup.key.is_some() || it.program.digest.is_some();
        let helps =
            |it: &Finding| it.is_cause() || it.command.is_some() || it.scope == Scope::Recompiles;
        !self.compiles.is_empty()
            || self.lookups.iter().any(is_known)
            || self.findings.iter().any(helps)
    }

    /// One for each framework.
    fn assemble(
        &mut self,
        side: Side,
        artefacts: &Artefacts,
        frameworks: &[&dyn Framework],
    ) -> Vec<Assembly> {
        let (mut budget, mut assemblies) = (Budget::default(), Vec::new());
        for own in frameworks {
            let others = frameworks
                .iter()
                .filter(|it| it.about().id != own.about().id);
            let foreign = others.flat_map(|it| it.folders(artefacts)).collect();
            assemblies.push(own.assemble(artefacts, &foreign, &mut budget));
        }
        self.problems.extend(budget.refusal.clone());
        let losses = &mut self.losses[side as usize];
        losses.extend(assemblies.iter().flat_map(|it| it.losses.clone()));
        losses.extend(budget.refusal);
        captures::complete(&mut assemblies, artefacts, losses.is_empty());
        assemblies
    }

    /// Lists them with their problems, and gives what they hold, with no launch twice.
    fn take_files(&mut self, side: Side, files: &[&File]) -> Vec<Found> {
        let (mut found, copies) = same_log_twice::without_copies(files, &mut self.findings);
        whymiss_ingest::manifest::restore_equal_files(&mut found);
        let keys = found.iter().filter(|it| it.artefact.settles_key());
        let settled: HashSet<&str> = keys.map(|it| paths::folder(&it.path)).collect();
        for file in files {
            self.files.push(file.loaded.clone());
            let problems = file.contents.problems.iter();
            for (problem, harm) in problems.filter(|it| !copies.hold(file, &it.0.file)) {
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
            exhibit.title.extend(letter.map(|it| format!(" ({it})")));
            self.exhibits.push(exhibit);
        }
    }

    /// Finds what is wrong within the run, and turns its ids into places in the report.
    fn place(&mut self, framework: &'static dyn Framework, side: Side, mut run: Run) {
        for (it, place) in run.compiles.iter_mut().zip(0..) {
            it.id = CompileId(place);
            if it.is_remembered {
                (it.phases, it.start, it.result) = Default::default();
                it.cache = CacheUse::Declined;
            }
        }
        let (own, findings) = (&mut run.compiles, &mut run.findings);
        findings.extend(recompiles::find(own, framework, &self.declared));
        findings.extend(compiled_in_each_process::detect(own, framework.about()));
        // Where compiles were left out, any rank may seem to stop.
        if self.losses[side as usize].is_empty() {
            findings.extend(rank_stops_early::detect(own, &run.extent));
        }
        let (compiles, lookups) = (self.compiles.len(), self.lookups.len());
        let shift_compile = |id: &mut CompileId| id.0 += compiles as u32;
        let shift_lookup = |id: &mut LookupId| id.0 += lookups as u32;
        for it in own {
            let earlier = it.earlier.iter_mut().map(|it| &mut it.id);
            earlier.chain([&mut it.id]).for_each(shift_compile);
            it.lookups.iter_mut().for_each(shift_lookup);
        }
        for it in findings {
            it.compiles.iter_mut().for_each(shift_compile);
            it.lookups.iter_mut().for_each(shift_lookup);
        }
        for (inspected, place) in run.lookups.iter_mut().zip(lookups as u32..) {
            (inspected.lookup.id, inspected.lookup.run) = (LookupId(place), run.name.clone());
        }
        let is_kept = !run.is_empty() || run.extent.is_captured;
        // A log of a million compiles is moved, not copied.
        match compiles {
            0 => self.compiles = run.compiles,
            _ => self.compiles.append(&mut run.compiles),
        }
        self.lookups.append(&mut run.lookups);
        self.findings.append(&mut run.findings);
        let ranks = (run.kind == RunKind::Launch).then(|| compare_ranks(&self.lookups[lookups..]));
        if let Some((findings, matrix)) = ranks.flatten() {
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
        let runs = self.runs.iter();
        let keyed = audit::keyed(runs.map(|it| &self.lookups[it.lookups.clone()]));
        let different = self.pairs.iter().filter(|it| it.verdict != Verdict::Same);
        let mut explained: HashSet<_> = different.map(|pair| pair.b).collect();
        let repeats = self.compiles.iter().filter(|it| it.repeats().is_some());
        explained.extend(repeats.flat_map(|it| &it.lookups));
        let findings = &mut self.findings;
        findings.extend(key_collision::detect(&keyed));
        findings.extend(repeated_work::detect(&keyed, &explained));
    }
}
