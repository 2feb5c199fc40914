//! The heading above the chain, and the keys below it.

use itertools::chain;
use whymiss_report::{Lookup, Verification};

use super::prelude::*;

pub fn heading(comparison: &Comparison, is_cache_off: bool) -> Html {
    let release = |lookup: &Lookup| chain([&lookup.framework_name], &lookup.release).join(" ");
    let releases = comparison.lookups().into_iter().map(|(_, it)| release(it));
    html! {
        <div class="bar">
            <h2><code>{comparison.a.module.as_deref().unwrap_or("Unnamed lookup")}</code></h2>
            <span class="caption">{releases.dedup().join(" → ")}</span>
            if is_cache_off { {badge("warn", "Cache off")} } else { {comparison.verdict.map(verdict_badge)} }
        </div>
    }
}

pub fn keys(shown: &Comparison) -> Html {
    html! { <div class="keys">{for shown.lookups().into_iter().map(key)}</div> }
}

fn key((name, lookup): (Option<&str>, &Lookup)) -> Html {
    let verification = match lookup.verification {
        Some(Verification::Verified) => "good",
        Some(Verification::Disagrees) => "bad",
        _ => "warn",
    };
    let milliseconds = lookup.compile_seconds.map(|seconds| (seconds * 1e3) as u64);
    let facts = [
        lookup.key.as_ref().map(|_| lookup.key_source.to_string()),
        lookup.rank.map(|rank| format!("rank {rank}")),
        milliseconds.map(|ms| format!("compiled in {}.{:03} s", ms / 1000, ms % 1000)),
    ];
    html! {
        <div class="key">
            <span class="label">{"key "}{name}</span>
            if let Some(key) = &lookup.key {
                <code class="value">{key}</code>
                <CopyButton text={key.clone()} what="the key" />
            } else {
                <span class="value muted">{"unknown"}</span>
            }
            <p class="about">
                <span title={format!("From {}", lookup.run)}>{facts.iter().flatten().join(" · ")}</span>
                {lookup.verification_label().map(|label| badge(verification, &label))}
                if lookup.outcome != Outcome::Unknown {
                    {badge(outcome_class(lookup.outcome), &lookup.outcome.to_string())}
                }
            </p>
            if !lookup.missing.is_empty() {
                <p class="missing">
                    {if lookup.key.is_some() { "To check it in full, add " } else { "To complete it, add " }}
                    <b>{lookup.missing.join(", ")}</b>{". "}
                    <a href="#docs=capture">{"How to capture"}</a>
                </p>
            }
        </div>
    }
}
