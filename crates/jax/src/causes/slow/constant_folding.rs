use whymiss_jax_read::alarms::Alarm;

use crate::prelude::*;

cause! {
    id: "constant-folding",
    severity: Cause,
    title: "XLA works out constants while it compiles",
    explanation: "Operations that depend on no argument are run at compile time, by a slow interpreter. Their \
        array may be one that the function closes over, or one that it builds itself.",
    fix: "Make that array once, outside the jitted function, and pass it as an argument.",
}

pub fn detect(foldings: &[Alarm]) -> Option<Finding> {
    let rank = foldings.first()?.rank;
    let mut own: Vec<_> = foldings.iter().filter(|it| it.rank == rank).collect();
    let seconds = |it: &Alarm| it.seconds.unwrap_or(0.0);
    own.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
    let count = words::count(own.len(), "instruction");
    let finding = CAUSE.finding(format!(
        "XLA was slow to fold constants, in {count}: it works out at compile time all that depends on no argument."
    ));
    let finding = finding.seconds(own.iter().filter_map(|it| it.seconds).sum1());
    let shown = own.iter().filter(|it| !it.subject.is_empty()).take(2);
    Some(finding.each(shown, |all, Alarm { subject, .. }| {
        let field = |name: &str| {
            let value = subject.split_once(name)?.1.trim_start_matches('"');
            value.split(['"', ' ', '}']).next()
        };
        let place = field("source_file=").zip(field("source_line="));
        let place = place.map(|(file, line)| format!("{file}:{line}"));
        let label = field("op_name=").unwrap_or("instruction");
        let finding = all.program(label, subject.split('(').next());
        finding.at(place.as_deref())
    }))
}
