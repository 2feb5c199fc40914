//! Compares each compile with the earlier ones of its function, and tells the needless from the intended.

use std::collections::HashMap;

use itertools::Itertools;
use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_model::{
    Compile, CompileLimits, Difference, Earlier, Finding, Manner, Remedy, counts, grouped, longest,
    words,
};
use whymiss_report::{ChangeKind, CompileId};

use crate::Framework;
use crate::causes::within_limit;
use crate::ranks::compiles::name_ranks;

/// A compile is compared with so many of its function's latest, and with the first.
const MAX_COMPARED: usize = 16;

/// Marks the compiles of one run, whose ids are their places. Gives one finding for each function.
pub fn find(
    compiles: &mut [Compile],
    framework: &dyn Framework,
    declared: &CompileLimits,
) -> Vec<Finding> {
    let is_own = |&at: &usize| !compiles[at].is_operation() && compiles[at].others == 0;
    let functions = grouped((0..compiles.len()).filter(is_own), |&at| {
        let (it, function) = (&compiles[at], &compiles[at].function);
        let process = (it.rank, it.process, it.era);
        (process, &function.name, &function.defined_at)
    });
    let mut found = Vec::new();
    for places in functions {
        let first = compiles[places[0]].clone();
        let limit = declared.of(&first.function.name);
        let (recompiles, has_used_limit) = of_function(compiles, &places, limit.unwrap_or(0));
        let history = history(places.iter().map(|&at| &compiles[at]), first.is_remembered);
        let Some(recompiles) = recompiles else {
            if let Some(limit) = limit.filter(|_| has_used_limit) {
                found.push((within_limit::finding(&first, &history, limit), first));
            }
            continue;
        };
        let history = history + &words::led_by(", past its limit of ", limit);
        match finding(&recompiles, &history, framework.reasons(&recompiles)) {
            Some(finding) => found.push((finding, first)),
            None => places.iter().for_each(|&at| {
                let marks = compiles[at].earlier.iter_mut();
                marks.for_each(|it| it.is_repeated = false);
            }),
        }
    }
    let ranks = compiles.iter().map(|it| it.rank).unique().count();
    let alike = grouped(found, |(it, Compile { function, .. })| {
        let defined_at = function.defined_at.clone();
        (function.name.clone(), defined_at, it.cause.id)
    });
    let worst = |alike| of_worst_process(alike, ranks);
    alike.into_iter().filter_map(worst).collect()
}

/// `history` completes a sentence that begins with the function's name.
pub fn finding(
    recompiles: &Recompiles,
    history: &str,
    mut reasons: Vec<Reason>,
) -> Option<Finding> {
    reasons.sort_by_key(|it| it.kind);
    let remedy = remedy(&reasons);
    let all = Vec::from_iter(reasons.into_iter().map(|it| it.finding));
    let (first, function) = (&recompiles.first, &recompiles.first.function);
    let clauses = all.iter().map(|it| &it.summary).join("; ");
    let evidence = all.iter().flat_map(|it| it.evidence.clone());
    let finding = Finding {
        summary: format!("{} {history}: {clauses}.", function.name),
        severity: all.iter().map(|it| it.severity).min()?,
        remedy,
        evidence: evidence.unique().collect(),
        command: all.iter().find_map(|it| it.command.clone()),
        seconds: all[0].seconds.or(recompiles.seconds),
        compiles: recompiles.ids.clone(),
        functions: vec![function.name.to_string()],
        ..all.into_iter().next()?
    };
    Some(match (&first.called_at, &function.defined_at) {
        (None, Some(place)) => finding.place("defined at", &**place),
        _ => finding.called_at(first),
    })
}

/// Each cure speaks of "it", so where there are several, each says which value it is for.
fn remedy(reasons: &[Reason]) -> Remedy {
    let alike = grouped(reasons, |it| it.finding.remedy.to_string());
    let subjects = |same: &[&Reason]| {
        let each = same.iter().map(|it| &it.subject);
        words::list(each.filter(|it| !it.is_empty()).unique(), 3)
    };
    let is_plain = alike.iter().filter(|it| !subjects(it).is_empty()).count() < 2;
    let mut cures = alike.iter().map(|same| {
        let (subjects, cure) = (subjects(same), &same[0].finding.remedy);
        match is_plain || subjects.is_empty() {
            true => cure.to_string(),
            false => format!("For {subjects}: {cure}"),
        }
    });
    Remedy::from(cures.join(" "))
}

/// Of the part of a function that compiled most often.
fn history<'a>(own: impl Iterator<Item = &'a Compile>, is_remembered: bool) -> String {
    let parts = grouped(own, |it| it.function.part).into_iter().map(counts);
    let [compiles, hits] = parts.max_by_key(|it| it[0] + it[1]).unwrap_or_default();
    let [compiled, read] = [compiles, hits].map(words::times);
    match (compiles, hits) {
        _ if is_remembered && compiles + hits == 1 => "compiled again".into(),
        _ if is_remembered => format!("compiled {} more times", compiles + hits),
        (_, 0) => format!("compiled {compiled}"),
        (0, _) => format!("was traced and read from the cache {read}"),
        _ => format!("compiled {compiled} and was read from the cache {read}"),
    }
}

/// Processes wait side by side, so the one that lost most stands for all.
fn of_worst_process(alike: Vec<(Finding, Compile)>, ranks_of_run: usize) -> Option<Finding> {
    let ranks = alike.iter().filter_map(|it| it.1.rank);
    let ranks = ranks.sorted().dedup().collect_vec();
    let (mut worst, _) = longest(alike, |it| it.0.seconds.unwrap_or(0.0))?;
    if (1..ranks_of_run).contains(&ranks.len()) {
        worst.summary = format!("On {} alone, {}", name_ranks(&ranks), worst.summary);
    }
    Some(worst)
}

/// The first compiles up to the `limit` are intended. Says too whether that excused any.
fn of_function(
    compiles: &mut [Compile],
    places: &[usize],
    limit: usize,
) -> (Option<Recompiles>, bool) {
    let (mut recompiles, mut forms, mut programs) = (None, HashMap::new(), HashMap::new());
    let (mut was_needless, mut has_used_limit, mut counts) = (false, false, HashMap::new());
    for &place in places {
        let (later, function) = (&compiles[place], &compiles[place].function);
        let (form, part) = (function.form.clone(), function.part);
        let of_form: &mut Vec<usize> = forms.entry((form, part)).or_default();
        let program = later.program.map(|it| (it, part));
        let twin = program.and_then(|it| programs.insert(it, place));
        let latest = of_form.iter().rev().take(MAX_COMPARED);
        let others = latest.chain(of_form.first()).filter(|_| twin.is_none());
        let nearest = twin
            .iter()
            .chain(others)
            .filter_map(|&at| Comparison::of(&compiles[at], later))
            .min_by_key(|it| (it.is_intended, it.distance()));
        of_form.push(place);
        let is_sequel = later.manner == Manner::Sequel;
        let is_repeated = nearest.as_ref().is_some_and(|it| match is_sequel {
            true => was_needless,
            false => !it.is_intended,
        });
        let count: &mut usize = counts.entry(part).or_default();
        *count += 1;
        let is_allowed = *count <= limit && !later.gave_up();
        has_used_limit |= is_allowed && is_repeated;
        let is_repeated = is_repeated && !is_allowed && !later.is_remembered;
        was_needless = if is_sequel { was_needless } else { is_repeated };
        let Some(nearest) = nearest else { continue };
        let (id, differences) = (nearest.id, nearest.differences);
        if is_repeated {
            let earlier = &compiles[id.0 as usize];
            let all = recompiles.get_or_insert_with(|| Recompiles::starting_with(earlier, later));
            all.same_programs += usize::from(twin.is_some());
            all.unexplained += usize::from(differences.is_empty() && !is_sequel);
            all.add(later, differences);
        }
        compiles[place].earlier = Some(Earlier { id, is_repeated });
    }
    (recompiles, has_used_limit)
}

struct Comparison {
    id: CompileId,
    differences: Vec<Difference>,
    is_intended: bool,
}

impl Comparison {
    fn of(earlier: &Compile, later: &Compile) -> Option<Self> {
        let is_comparable = later.can_be_compared_with(earlier);
        let differences = is_comparable.then(|| later.differences(earlier))?;
        let is_function = |it: &Difference| it.kind == ChangeKind::Function && !it.is_inside;
        let is_same_program = earlier.program.zip(later.program).map(|(a, b)| a == b);
        let places = earlier.called_at.as_ref().zip(later.called_at.as_ref());
        let is_elsewhere = places.is_some_and(|(a, b)| a != b);
        // Such as a function and its gradient, or two partials that are each made once.
        let is_made_once = later.is_made_again.map_or(is_elsewhere, |it| !it);
        let is_other_function = is_made_once && differences.iter().any(is_function);
        let is_intended = match later.manner {
            _ if later.gave_up() => false,
            Manner::ByDesign => true,
            // The caches were emptied between two blocks, so as to see it compile.
            _ if earlier.is_remembered && differences.is_empty() => true,
            _ if is_same_program == Some(true) => false,
            Manner::AheadOfTime => is_same_program.is_some() || !differences.is_empty(),
            Manner::Called | Manner::Sequel => {
                is_other_function || differences.iter().any(|it| it.kind == ChangeKind::Mode)
            }
        };
        Some(Self {
            id: earlier.id,
            differences,
            is_intended,
        })
    }

    /// Of two that differ in one leaf, the one with the same shape is the one that should have served.
    fn distance(&self) -> usize {
        let weight = |it: &Difference| match it.kind {
            _ if it.is_inside => 0,
            ChangeKind::Function => 1000,
            ChangeKind::Placement | ChangeKind::WeakType => 2,
            _ => 3,
        };
        self.differences.iter().map(weight).sum()
    }
}
