use crate::prelude::*;

cause! {
    id: "cache-bypassed",
    severity: Cause,
    title: "A cache was bypassed",
    explanation: "torch makes no key for a graph that holds something which it cannot hash, and compiles it at each launch.",
    fix: "Remove or replace what torch's reason names, if you can.",
    helps_next_launch: true,
}

/// Words in torch's reason, what they mean, and the fix.
#[rustfmt::skip]
const REASONS: &[[&str; 3]] = &[
    ["autograd_function_apply", "it calls a custom autograd.Function", "Set TORCHINDUCTOR_AUTOGRAD_CACHE_ALLOW_CUSTOM_AUTOGRAD=1, if the function depends on nothing but its code and its arguments."],
    ["custom pass", "a custom pass has no uuid()", "Make the pass a torch._inductor.custom_graph_pass.CustomGraphPass, with a uuid() that changes when its code does."],
];

pub fn detect(run: &Run) -> Vec<Finding> {
    run.compiles.iter().filter_map(finding).collect()
}

fn finding(compile: &Compile) -> Option<Finding> {
    let attempt = attempt_of(compile)?;
    let bypass = |cache| attempt.lookups_in(cache).find(|it| it.is_bypass());
    let key = bypass(Cache::FxGraph).or(bypass(Cache::Autograd))?;
    let reason = key.cache_bypass_reason.as_deref().unwrap_or_default();
    let reason = reason.lines().next().unwrap_or_default().trim();
    let known = REASONS.iter().find(|it| reason.contains(it[0]));
    let caches = match key.cache {
        Cache::FxGraph => "torch's caches",
        Cache::Autograd => "AOTAutograd's cache",
    };
    let why = known.map(|it| format!(": {}", it[1])).unwrap_or_default();
    let mut finding = CAUSE
        .finding(format!("{} bypasses {caches}{why}.", compile.function.name))
        .message("torch's reason", reason)
        .advice(known.map_or(CAUSE.fix, |it| it[2]));
    // Inductor's miss is no cost of this.
    if key.cache == Cache::Autograd && !compile.is_served() {
        finding.severity = Severity::Note;
        finding.next_launch_seconds = attempt.autograd_seconds();
    }
    Some(finding.of_compiles([compile]))
}
