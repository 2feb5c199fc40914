//! JAX's log.
//!
//! While a file streams by, its lines become messages (`wrapping`, `grammar`, `reader`), and those
//! become the lookups of processes (`untangle`, `mixed`, `splitter`). Later the processes of all
//! files are grouped (`launches`), and each lookup gets its `ending` and what `recover` can find.

mod blanks;
pub mod compiles;
mod devices;
mod ending;
mod event;
mod grammar;
pub mod join;
pub mod launches;
pub mod log;
pub mod lookup;
pub mod message;
mod mixed;
pub mod process;
pub mod reader;
mod recover;
mod splitter;
mod untangle;
mod wrapping;

use std::collections::HashSet;
use std::rc::Rc;

use whymiss_jax_key::ending::Ending;
use whymiss_jax_key::files::record::Recorded;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::{Budget, Compile, LOOKUP_SIZE, digests_agree};
use whymiss_report::Outcome;

use self::compiles::{Compiles, Logged};
use self::launches::{Group, Member};
use self::lookup::LoggedLookup;
use self::message::Kind;
use self::recover::Recoverer;

/// One launch for each group. `others` are those of the other files, which may lend a config.
/// Every compile is kept. Only one that met the cache makes a lookup, while the budget lasts.
pub fn to_launches(groups: &[Group], others: &[Launch], budget: &mut Budget) -> Vec<Launch> {
    let (mut recoverer, mut evicted, mut compiles) =
        (Recoverer::default(), HashSet::new(), Compiles::default());
    let mut logged = Vec::new();
    for group in groups {
        let mut launch = Launch {
            name: group.name.clone(),
            extent: group.extent(),
            ..Launch::new(&group.origin, Vec::new())
        };
        launch.compiles.reserve_exact(
            group
                .members
                .iter()
                .map(|it| it.process.lookups.len())
                .sum(),
        );
        for Member {
            log, process, rank, ..
        } in &group.members
        {
            let config = join::config_for(&log.path, others);
            let (first, mut spans) = (launch.compiles.len(), Vec::new());
            for (lookup, ending) in ending::of(process, &mut evicted) {
                let rank = rank.or_else(|| process.rank_of(lookup));
                let has_run = ending.outcome != Outcome::Unknown
                    || lookup.says(Kind::Compiling)
                    || lookup.seconds != [None; 3];
                let compile = compiles
                    .of(
                        lookup,
                        ending.outcome == Outcome::Hit,
                        ending.compile_seconds,
                    )
                    .filter(|_| has_run && !lookup.is_passed_over);
                let record = lookup.has_met_cache().then(|| Recorded {
                    host: process.label.host.as_deref().map(Into::into),
                    ..record(lookup, rank, ending)
                });
                let compile = compile.map(|it| {
                    let notes = Logged {
                        path: log.path.clone(),
                        line: lookup.line,
                    };
                    let compile = launch.add_compile(Compile {
                        rank,
                        notes: Some(Rc::new(notes)),
                        ..it
                    });
                    record.iter().for_each(|it| it.tell(compile));
                    spans.push(&lookup.places);
                    compile
                });
                if let Some(record) = record.filter(|_| budget.admits(LOOKUP_SIZE, &group.origin)) {
                    let (directory, compile) = (
                        record.ending.directory.clone(),
                        compile.map(|it| Rc::new(it.clone())),
                    );
                    let mut inputs = Inputs {
                        record,
                        compile,
                        config: config.clone(),
                        ..Inputs::default()
                    };
                    recoverer.recover(lookup, directory.as_deref(), &mut inputs);
                    launch.lookups.push(inputs);
                }
            }
            if process.is_mixed && rank.is_none() {
                compiles::deal_out(&mut launch.compiles[first..], &spans);
            }
        }
        logged.push(launch);
    }
    logged
}

fn record(lookup: &LoggedLookup, rank: Option<u32>, ending: Ending) -> Recorded {
    let mut entries = lookup.entries.clone();
    // The key and the last running hash are one number, of which a reporter may shorten either.
    let mut key = lookup.key().map(str::to_owned);
    let last = entries.last_mut().and_then(|last| last.cumulative.as_mut());
    if let Some((key, last)) = key.as_mut().zip(last) {
        let start = key.len() - lookup::digest_of_key(key).len();
        if digests_agree(&key[start..], last) {
            match last.ends_with('…') {
                true => *last = key[start..].into(),
                false => key.replace_range(start.., last),
            }
        }
    }
    Recorded {
        key: key.or_else(|| Some(format!("{}-{}", lookup.module()?, lookup.key_digest()?))),
        module: lookup.name(),
        rank,
        entries,
        ending,
        ..Recorded::default()
    }
}
