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
    own.sort_by(|a, b| {
        b.seconds
            .unwrap_or(0.0)
            .total_cmp(&a.seconds.unwrap_or(0.0))
    });
    let summary = format!(
        "XLA was slow to fold constants, in {}: it works out at compile time all that depends on no argument.",
        words::count(own.len(), "instruction")
    );
    let finding = CAUSE
        .finding(summary)
        .seconds(own.iter().filter_map(|it| it.seconds).reduce(|a, b| a + b));
    let shown = own.iter().filter(|it| !it.subject.is_empty()).take(2);
    Some(shown.fold(finding, |all, Alarm { subject, .. }| {
        let field = |name: &str| {
            subject
                .split_once(name)?
                .1
                .trim_start_matches('"')
                .split(['"', ' ', '}'])
                .next()
        };
        let place = field("source_file=")
            .zip(field("source_line="))
            .map(|(file, line)| format!("{file}:{line}"));
        let finding = all.program(
            field("op_name=").unwrap_or("instruction"),
            subject.split('(').next(),
        );
        finding.at(place.as_deref())
    }))
}
