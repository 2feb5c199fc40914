//! Gives each tracing-cache miss to the compile that it led to, and reports the others.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use whymiss_jax_read::logs::compiles::Logged;
use whymiss_jax_read::tracing::reader::{Record, TracingMisses};
use whymiss_jax_read::tracing::record::Reason;

use crate::causes::tracing::{self, first_trace};
use crate::prelude::*;

pub fn add(artefacts: &Artefacts, dumps: &Dumps, assembly: &mut Assembly) {
    let (mut rows, mut first_calls) = (Vec::new(), BTreeSet::new());
    for log in artefacts.of::<TracingMisses>() {
        let release = dumps.release_at(&log.path, &assembly.runs);
        let is_in_log = |it: &&mut Compile| {
            it.notes::<Logged>().is_some_and(|at| at.path == log.path) && it.signature.is_some()
        };
        let compiles = assembly.runs.iter_mut().flat_map(|it| &mut it.compiles);
        let mut compiles = Vec::from_iter(compiles.filter(is_in_log));
        let left = attach(&log.records, &mut compiles, release);
        spread_definitions(&mut compiles);
        for records in grouped(left, |it| (&it.miss.function, it.is_first_call())) {
            let (finding, row) = of_function(&records, release);
            rows.extend(compiles.is_empty().then_some(row));
            match finding {
                Some(it) if compiles.is_empty() => assembly.findings.push(it),
                // It was traced again, and never compiled.
                Some(it) => assembly.findings.push(it.severity(Severity::Warning)),
                None => first_calls.extend([records[0].name().to_owned()]),
            }
        }
    }
    if !first_calls.is_empty() {
        let finding = first_trace::finding(&first_calls, assembly);
        assembly.findings.push(finding);
    }
    if !rows.is_empty() {
        let columns = ["function", "defined at", "misses", "ms", "why"];
        let note =
            "These are misses of JAX's in-memory tracing cache, not of the persistent cache.";
        let table = Section::table("By function", &columns, rows).with_note(note);
        assembly.exhibit("Tracing-cache misses", move || vec![table.clone()]);
    }
}

/// Returns the first calls, and the records that are neither a compile's own nor inside its trace.
fn attach<'a>(
    records: &'a [Record],
    compiles: &mut [&mut Compile],
    release: Option<Release>,
) -> Vec<&'a Record> {
    let place =
        |(at, it): (usize, &&mut Compile)| Some(((it.rank, it.notes::<Logged>()?.line), at));
    let by_line: BTreeMap<_, usize> = compiles.iter().enumerate().filter_map(place).collect();
    let only_rank = agreed(compiles.iter().map(|it| it.rank));
    let traced: HashSet<&str> = records.iter().map(|it| last_part(it.name())).collect();
    let mut left = Vec::new();
    for record in records {
        let rank = only_rank.unwrap_or(record.rank);
        let next = by_line.range((rank, record.line)..=(rank, u64::MAX)).next();
        let is_explained = match next.map(|(_, &at)| &mut *compiles[at]) {
            Some(next) if &*next.function.name == last_part(record.name()) => {
                describe(next, record, release);
                true
            }
            Some(next) if !next.is_operation() => true,
            _ => caller_of(record)
                .is_some_and(|it| traced.contains(it) && it != last_part(record.name())),
        };
        left.extend((record.is_first_call() || !is_explained).then_some(record));
    }
    left
}

/// JAX's own explanation has the names, and sees what the types do not show.
fn describe(compile: &mut Compile, record: &Record, release: Option<Release>) {
    compile.called_at = record.call_site().map(|it| place_of(it).into());
    compile.stated = Some(Rc::new(record.differences(release))).filter(|it| !it.is_empty());
    compile.is_made_again = record.reasons.contains(&Reason::Redefined).then_some(true);
    Rc::make_mut(&mut compile.function).defined_at = record.defined_at().map(Into::into);
}

/// A compile with no trace has no record. It is of the last function of its name.
fn spread_definitions(compiles: &mut [&mut Compile]) {
    let functions = compiles.iter().rev().map(|it| &it.function);
    let defined = functions.filter(|it| it.defined_at.is_some());
    let mut last: HashMap<_, _> = defined.map(|it| (it.name.clone(), it.clone())).collect();
    for it in compiles {
        match last.get_mut(&it.function.name) {
            Some(known) if it.function.defined_at.is_none() => it.function = known.clone(),
            Some(known) => *known = it.function.clone(),
            None => {}
        }
    }
}

/// `body` for `sweep.<locals>.body`.
fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// `train.py:7` for `train.py:7:4 (main)`.
fn place_of(site: &str) -> &str {
    let place = site.rsplit_once(" (").map_or(site, |(place, _)| place);
    match place.rsplit_once(':') {
        Some((line, _)) if line.contains(':') && line.ends_with(char::is_numeric) => line,
        _ => place,
    }
}

fn caller_of(record: &Record) -> Option<&str> {
    let (_, caller) = record.call_site()?.rsplit_once(" (")?;
    caller.strip_suffix(')').map(last_part)
}

/// The finding is `None` for first calls, which are no fault.
fn of_function(records: &[&Record], release: Option<Release>) -> (Option<Finding>, Row) {
    let (name, place) = (records[0].name(), records[0].defined_at());
    let name = if name.is_empty() { "A function" } else { name };
    let mut trace = Compile::of(name);
    describe(&mut trace, records[0], release);
    trace.stated.get_or_insert_default();
    let mut all = Recompiles::starting_with(&trace, &trace);
    for record in records {
        trace.phases.trace_seconds = record.milliseconds.map(|it| it / 1e3);
        let differences = record.differences(release);
        all.unexplained += usize::from(differences.is_empty() && !record.is_first_call());
        all.add(&trace, differences);
    }
    all.ids.clear();
    let ranks = records.iter().unique_by(|it| it.rank).count();
    let history = match (records.len(), ranks) {
        (1, _) => "was traced again".to_owned(),
        (count, 1) => format!("was traced {count} more times"),
        (count, ranks) => format!("was traced {count} more times on {ranks} ranks in all"),
    };
    let reasons = tracing::reasons(&all);
    let (why, tone) = match words::list(reasons.iter().map(|it| &it.finding.summary), 3) {
        none if none.is_empty() => ("first call".into(), Tone::Muted),
        why => (why, Tone::Plain),
    };
    let cost = all.seconds.map(|it| format!("{:.1}", it * 1e3));
    let (count, cost) = (records.len().to_string(), cost.unwrap_or_default());
    let row = Row::new([name, place.unwrap_or_default(), &count, &cost, &why]);
    let finding = whymiss_explain::recompiles::finding(&all, &history, reasons);
    (finding, row.with_tone(tone))
}
