//! Compares each compile with the earlier ones of its function, and tells the needless from the intended.

use std::collections::HashMap;

use whymiss_model::recompiles::{Reason, Recompiles};
use whymiss_model::{
    Compile, CompileLimits, Difference, Earlier, Finding, Manner, Remedy, counts, distinct,
    grouped, words,
};
use whymiss_report::{ChangeKind, CompileId, CompileResult};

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
    let own = compiles
        .iter()
        .filter(|it| !it.is_operation() && it.others == 0);
    let functions = grouped(own.map(|it| it.id.0 as usize), |&at| {
        let it = &compiles[at];
        (
            it.rank,
            it.process,
            it.era,
            &it.function.name,
            &it.function.defined_at,
        )
    });
    let mut found = Vec::new();
    for places in functions {
        let limit = declared.of(&compiles[places[0]].function.name);
        let (recompiles, has_used_limit) = of_function(compiles, &places, limit.unwrap_or(0));
        let parts = grouped(places.iter().map(|&at| &compiles[at]), |it| {
            it.function.part
        });
        let most = parts
            .into_iter()
            .map(counts)
            .max_by_key(|it| it[0] + it[1])
            .unwrap_or_default();
        let history = match (compiles[places[0]].is_remembered, most[0] + most[1]) {
            (true, 1) => "compiled again".into(),
            (true, count) => format!("compiled {count} more times"),
            _ => history(most),
        };
        let Some(recompiles) = recompiles else {
            let first = &compiles[places[0]];
            found.extend(
                limit
                    .filter(|_| has_used_limit)
                    .map(|it| (first.clone(), within_limit::finding(first, &history, it))),
            );
            continue;
        };
        let history = limit
            .iter()
            .fold(history, |all, it| format!("{all}, past its limit of {it}"));
        match finding(&recompiles, &history, framework.reasons(&recompiles)) {
            Some(finding) => found.push((recompiles.first, finding)),
            None => {
                let marks = places
                    .iter()
                    .map(|&at| (at, compiles[at].earlier))
                    .collect::<Vec<_>>();
                marks.into_iter().for_each(|(at, it)| {
                    compiles[at].earlier = it.map(|it| Earlier {
                        is_repeated: false,
                        ..it
                    })
                });
            }
        }
    }
    let ranks = distinct(compiles.iter().map(|it| it.rank)).count();
    let alike = grouped(found, |(first, it)| {
        (
            first.function.name.clone(),
            first.function.defined_at.clone(),
            it.cause.id,
        )
    });
    alike
        .into_iter()
        .filter_map(|it| of_worst_process(it, ranks))
        .collect()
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
    let clauses = Vec::from_iter(all.iter().map(|it| &*it.summary)).join("; ");
    let finding = Finding {
        summary: format!("{} {history}: {clauses}.", function.name),
        severity: all.iter().map(|it| it.severity).min()?,
        remedy,
        evidence: distinct(all.iter().flat_map(|it| it.evidence.clone())).collect(),
        command: all.iter().find_map(|it| it.command.clone()),
        seconds: all[0].seconds.or(recompiles.seconds),
        compiles: recompiles.ids.clone(),
        functions: vec![function.name.to_string()],
        ..all.into_iter().next()?
    };
    Some(match (&first.called_at, &function.defined_at) {
        (Some(place), _) => finding.place("called at", &**place),
        (None, Some(place)) => finding.place("defined at", &**place),
        (None, None) => finding,
    })
}

/// Each cure speaks of "it", so where there are several, each says which value it is for.
fn remedy(reasons: &[Reason]) -> Remedy {
    let alike = grouped(reasons, |it| it.finding.remedy.to_string());
    let subjects = |same: &[&Reason]| {
        let each = same.iter().map(|it| &it.subject);
        words::list(distinct(each.filter(|it| !it.is_empty())), 3)
    };
    let is_plain = alike.iter().filter(|it| !subjects(it).is_empty()).count() < 2;
    let cures = alike.iter().map(|same| {
        let (subjects, cure) = (subjects(same), &same[0].finding.remedy);
        match is_plain || subjects.is_empty() {
            true => cure.to_string(),
            false => format!("For {subjects}: {cure}"),
        }
    });
    Remedy::from(Vec::from_iter(cures).join(" "))
}

fn history(counts: [usize; 2]) -> String {
    match counts.map(|it| (it > 0).then(|| words::times(it))) {
        [Some(compiles), Some(hits)] => {
            format!("compiled {compiles} and was read from the cache {hits}")
        }
        [None, Some(hits)] => format!("was traced and read from the cache {hits}"),
        [compiles, None] => format!("compiled {}", compiles.unwrap_or_default()),
    }
}

/// Processes wait side by side, so the one that lost most stands for all.
fn of_worst_process(alike: Vec<(Compile, Finding)>, ranks_of_run: usize) -> Option<Finding> {
    let mut ranks = Vec::from_iter(distinct(alike.iter().filter_map(|it| it.0.rank)));
    ranks.sort_unstable();
    let seconds = |it: &Finding| it.seconds.unwrap_or(0.0);
    let mut worst = alike
        .into_iter()
        .map(|it| it.1)
        .rev()
        .max_by(|a, b| seconds(a).total_cmp(&seconds(b)))?;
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
        let later = &compiles[place];
        let of_form: &mut Vec<usize> = forms
            .entry((later.function.form.clone(), later.function.part))
            .or_default();
        let twin = later
            .program
            .and_then(|it| programs.insert((it, later.function.part), place));
        let latest = of_form
            .iter()
            .rev()
            .take(MAX_COMPARED)
            .chain(of_form.first());
        let nearest = twin
            .iter()
            .chain(latest.filter(|_| twin.is_none()))
            .map(|&at| &compiles[at])
            .filter(|it| later.can_be_compared_with(it))
            .map(|it| Comparison::of(it, later));
        let nearest = nearest.min_by_key(|it| (it.is_intended, it.distance()));
        of_form.push(place);
        let is_sequel = later.manner == Manner::Sequel;
        let is_repeated = nearest.as_ref().is_some_and(|it| {
            if is_sequel {
                was_needless
            } else {
                !it.is_intended
            }
        });
        let count: &mut usize = counts.entry(later.function.part).or_default();
        *count += 1;
        let is_allowed = *count <= limit && later.result != CompileResult::GaveUp;
        has_used_limit |= is_allowed && is_repeated;
        let is_repeated = is_repeated && !is_allowed && !later.is_remembered;
        was_needless = if is_sequel { was_needless } else { is_repeated };
        let Some(Comparison {
            id, differences, ..
        }) = nearest
        else {
            continue;
        };
        if is_repeated {
            let all = recompiles
                .get_or_insert_with(|| Recompiles::starting_with(&compiles[id.0 as usize], later));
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
    fn of(earlier: &Compile, later: &Compile) -> Self {
        let differences = later.differences(earlier);
        let has = |kind| {
            differences
                .iter()
                .any(|it| it.kind == kind && !it.is_inside)
        };
        let is_same_program = earlier.program.zip(later.program).map(|(a, b)| a == b);
        let is_elsewhere = earlier.called_at.is_some()
            && later.called_at.is_some()
            && earlier.called_at != later.called_at;
        // Such as a function and its gradient, or two partials that are each made once.
        let is_other_function =
            has(ChangeKind::Function) && later.is_made_again.map_or(is_elsewhere, |it| !it);
        let is_intended = match later.manner {
            _ if later.result == CompileResult::GaveUp => false,
            Manner::ByDesign => true,
            // The caches were emptied between two blocks, so as to see it compile.
            _ if earlier.is_remembered && differences.is_empty() => true,
            _ if is_same_program == Some(true) => false,
            Manner::AheadOfTime => is_same_program.is_some() || !differences.is_empty(),
            Manner::Called | Manner::Sequel => {
                is_other_function || differences.iter().any(|it| it.kind == ChangeKind::Mode)
            }
        };
        Self {
            id: earlier.id,
            differences,
            is_intended,
        }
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
