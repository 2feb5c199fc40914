//! What the recorded lookups would have done under three designs of the key.

use std::collections::HashMap;
use std::rc::Rc;

use whymiss_report::{Row, Section, Tone};

use crate::key::{Key, Lowering};
use crate::read::events::Answer;

const DESIGNS: [&str; 3] = [
    "identity alone",
    "the jaxpr's text",
    "identity and grad context",
];

const ABOUT: &str = "Each design also compares the pipeline. Catalyst 0.10 uses identity alone, and \
    0.11 to 0.15 add the grad context. A key of text is right wherever the text shows the \
    difference, but every lookup pays for printing its jaxpr.";
const ABOUT_LOOKUPS: &str = "A QNode's second lookup, in its own module, always misses and is left \
    out. Where a design lowers what the recording reused, the lookups inside it were not recorded.";

/// The numbers are the `seq` of another event.
#[derive(Clone, Copy, derive_more::Display)]
enum Fate {
    #[display("lowers")]
    Lowered,
    #[display("reuses {_0}")]
    Reused(usize),
    /// Lowered although an equal program already was.
    #[display("repeats {_0}")]
    Repeated(usize),
    /// Served another program's function.
    #[display("WRONG: gets {_0}")]
    Wrong(usize),
    /// It lies inside a lookup that hit.
    #[display("not reached")]
    NotReached,
    #[display("no jaxpr")]
    Unknown,
}

pub fn sections(lowerings: &[Rc<Lowering>]) -> Vec<Section> {
    let columns = ["lookup", "callable", "grad context", "pipeline", "recorded"];
    let columns = [&columns[..], &DESIGNS].concat();
    let mut totals = [[0; 4]; 3];
    let mut tables = Vec::new();
    for lowering in lowerings {
        let recording = &lowering.recording;
        let fates = [0, 1, 2].map(|design| replay(lowering, design));
        let mut rows = Vec::new();
        for (place, (event, key)) in recording.events.iter().zip(&lowering.keys).enumerate() {
            if recording.is_inner(event) {
                continue;
            }
            let recorded = match event.result {
                Answer::Hit => "hit",
                Answer::Miss => "miss",
                Answer::Bypass => "no lookup",
            };
            let [callable, grad, pipeline] = key.parts.each_ref().map(|it| it.summary.as_str());
            let mut row = Row::new([&event.seq.to_string(), callable, grad, pipeline, recorded]);
            for (fates, [lowers, reuses, repeats, wrong]) in fates.iter().zip(&mut totals) {
                row.cells.push(fates[place].to_string());
                match fates[place] {
                    Fate::Lowered => *lowers += 1,
                    Fate::Reused(_) => *reuses += 1,
                    Fate::Repeated(_) => *repeats += 1,
                    Fate::Wrong(_) => (*wrong, row.tone) = (*wrong + 1, Tone::Warning),
                    Fate::NotReached | Fate::Unknown => {}
                }
            }
            rows.push(row);
        }
        let title = format!("Lookups of {}", recording.file_name());
        tables.push(Section::table(title, &columns, rows).with_note(ABOUT_LOOKUPS));
    }
    let total = |(design, counts @ [.., wrong]): (&str, [usize; 4])| {
        let mut row = Row::new([design]);
        row.cells.extend(counts.map(|it| it.to_string()));
        if wrong > 0 {
            row.tone = Tone::Warning;
        }
        row
    };
    let rows = DESIGNS.into_iter().zip(totals).map(total).collect();
    let columns = ["key", "lowers", "reuses", "repeats", "gets wrong"];
    tables.insert(0, Section::table("Totals", &columns, rows).with_note(ABOUT));
    tables
}

/// What each of the [`DESIGNS`] compares. `None` if the recording has no jaxpr to judge them by.
fn slots(key: &Key) -> Option<[[&str; 3]; 3]> {
    let [callable, grad, pipeline] = key.parts.each_ref().map(|part| part.label.as_str());
    let text = [key.program.as_ref()?, "", ""];
    Some([[callable, "", pipeline], text, [callable, grad, pipeline]])
}

fn replay(lowering: &Lowering, design: usize) -> Vec<Fate> {
    let mut table = HashMap::new();
    let mut programs = HashMap::new();
    let mut fates = Vec::new();
    for (event, key) in lowering.recording.events.iter().zip(&lowering.keys) {
        let own = (event.seq, &key.program);
        let fate = match (event.parent.map(|it| fates[it]), slots(key)) {
            (Some(Fate::Reused(_) | Fate::Wrong(_) | Fate::NotReached), _) => Fate::NotReached,
            (_, None) => Fate::Unknown,
            (_, Some(slots)) => {
                let (filler, program) = match event.result {
                    Answer::Bypass => own,
                    _ => *table.entry((event.table, slots[design])).or_insert(own),
                };
                if filler == event.seq {
                    match *programs.entry((event.table, program)).or_insert(filler) {
                        first if first == filler => Fate::Lowered,
                        first => Fate::Repeated(first),
                    }
                } else if *program == key.program {
                    Fate::Reused(filler)
                } else {
                    Fate::Wrong(filler)
                }
            }
        };
        fates.push(fate);
    }
    fates
}
