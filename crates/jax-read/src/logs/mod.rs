//! JAX's log.
//!
//! While a file streams by, its lines become messages (`paragraphs`, `grammar`, `reader`), and those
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
mod paragraphs;
pub mod process;
pub mod reader;
mod recover;
mod splitter;
mod untangle;

use std::collections::HashSet;
use std::rc::Rc;

use whymiss_jax_key::files::record::Recorded;
use whymiss_jax_key::inputs::{Inputs, Launch};
use whymiss_model::{Budget, LOOKUP_SIZE, digests_agree};

use self::compiles::{Compiles, Logged};
use self::launches::Group;
use self::lookup::LoggedLookup;
use self::recover::Recoverer;

/// One launch for each group. `others` are those of the other files, which may lend a config.
/// Every compile is kept. Only one that met the cache makes a lookup, while the budget lasts.
pub fn to_launches(groups: &[Group], others: &[Launch], budget: &mut Budget) -> Vec<Launch> {
    let (mut recoverer, mut compiles) = (Recoverer::default(), Compiles::default());
    let mut evicted = HashSet::new();
    let launches = groups.iter().map(|group| {
        let mut launch = Launch::new(&group.origin, Vec::new());
        (launch.name, launch.extent) = (group.name.clone(), group.extent());
        let counts = group.members.iter().map(|it| it.process.lookups.len());
        launch.compiles.reserve_exact(counts.sum());
        for member in &group.members {
            let (path, process) = (&member.log.path, member.process);
            let config = join::only_near(path, others, |inputs| inputs.config.as_ref());
            let (first, mut spans) = (launch.compiles.len(), Vec::new());
            let endings = ending::of(process, &mut evicted);
            for (lookup, ending) in process.lookups.iter().zip(endings) {
                let rank = member.rank.or_else(|| process.rank_of(lookup));
                let compile = compiles.of(lookup, &ending);
                let record = lookup.has_met_cache().then(|| Recorded {
                    rank,
                    host: process.label.host.as_deref().map(Into::into),
                    ending,
                    ..record(lookup)
                });
                let compile = compile.map(|compile| {
                    let compile = launch.add_compile(compile);
                    let (path, line) = (path.clone(), lookup.line);
                    compile.notes = Some(Rc::new(Logged { path, line }));
                    compile.rank = rank;
                    record.iter().for_each(|it| it.tell(compile));
                    spans.push(&lookup.places);
                    compile
                });
                if let Some(record) = record.filter(|_| budget.admits(LOOKUP_SIZE, &group.origin)) {
                    let mut inputs = Inputs {
                        record,
                        compile: compile.map(|it| Rc::new(it.clone())),
                        config: config.clone(),
                        ..Inputs::default()
                    };
                    recoverer.recover(lookup, &mut inputs);
                    launch.lookups.push(inputs);
                }
            }
            if process.is_mixed && member.rank.is_none() {
                compiles::deal_out(&mut launch.compiles[first..], &spans);
            }
        }
        launch
    });
    launches.collect()
}

fn record(lookup: &LoggedLookup) -> Recorded {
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
        entries,
        ..Recorded::default()
    }
}
