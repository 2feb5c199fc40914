//! The heading above the chain, and the keys below it.

use whymiss_report::{Comparison, Lookup, Outcome, Verification};
use yew::prelude::*;

use super::badges::{outcome_class, verdict_badge};
use super::widgets::{Copy, badge};

pub fn heading(comparison: &Comparison, is_cache_off: bool) -> Html {
    let lookups = comparison.lookups();
    let mut releases: Vec<_> = lookups.iter().map(|(_, lookup)| release(lookup)).collect();
    releases.dedup();
    html! {
        <div class="bar">
            <h2><code>{comparison.a.module.as_deref().unwrap_or("Unnamed lookup")}</code></h2>
            <span class="caption">{releases.join(" → ")}</span>
            if is_cache_off { {badge("warn", "Cache off")} } else { {comparison.verdict.map(verdict_badge)} }
        </div>
    }
}

fn release(lookup: &Lookup) -> String {
    match &lookup.release {
        Some(release) => format!("{} {release}", lookup.framework_name),
        None => lookup.framework_name.to_owned(),
    }
}

pub fn keys(shown: &Comparison) -> Html {
    let keys = shown
        .lookups()
        .into_iter()
        .map(|(name, lookup)| key(name, lookup));
    html! { <div class="keys">{for keys}</div> }
}

fn key(name: Option<&str>, lookup: &Lookup) -> Html {
    html! {
        <div class="key">
            <span class="label">{"key "}{name}</span>
            if let Some(key) = &lookup.key {
                <code class="value">{key}</code>
                <Copy text={key.clone()} what="the key" />
            } else {
                <span class="value muted">{"unknown"}</span>
            }
            <p class="about">{about(lookup)}</p>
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

fn about(lookup: &Lookup) -> Html {
    let verification = lookup
        .verification_label()
        .map(|label| match lookup.verification {
            Some(Verification::Verified) => badge("good", &label),
            Some(Verification::Disagrees) => badge("bad", &label),
            _ => badge("warn", &label),
        });
    let outcome = (lookup.outcome != Outcome::Unknown)
        .then(|| badge(outcome_class(lookup.outcome), &lookup.outcome.to_string()));
    let milliseconds = lookup.compile_seconds.map(|seconds| (seconds * 1e3) as u64);
    let facts = [
        lookup.key.as_ref().map(|_| lookup.key_source.to_string()),
        lookup.rank.map(|rank| format!("rank {rank}")),
        milliseconds.map(|ms| format!("compiled in {}.{:03} s", ms / 1000, ms % 1000)),
    ];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    html! {<><span title={format!("From {}", lookup.run)}>{facts.join(" · ")}</span>{verification}{outcome}</>}
}
