//! One lookup or pair: its hash tree, beside whatever part of it is open.

use whymiss_report::Problem;

use super::findings::{Findings, Of};
use super::what_if::{self, WhatIf};
use super::{chain::Chain, chain_rows::differing_part, detail, key, prelude::*};
use crate::query::QueryContext;

#[autoprops]
#[component]
pub fn Inspector(
    subject: &Subject,
    route: &Route,
    edits: &Rc<[Edit]>,
    steps: &Steps,
    is_one_of_many: bool,
) -> Html {
    let mut context = use_query_context();
    let recorded = use_query::<Option<Rc<Comparison>>>(Some(Request::Comparison(*subject)));
    let base = subject.b.filter(|_| route.base != Some(Side::A));
    let base = base.unwrap_or(subject.a);
    let b = subject.b.filter(|_| route.both.is_some());
    let edited = b.map_or(Subject { a: base, b }, |_| *subject);
    let predict = (!edits.is_empty()).then(|| Request::Predict(edited, edits.to_vec()));
    let prediction = use_query::<Result<Rc<Comparison>, Problem>>(predict.clone()).0;
    let Some(Some(recorded)) = recorded.value() else {
        return html! { <div class="inspector">{failure(&recorded)}</div> };
    };

    context.prediction = prediction.as_ref().map(|it| it.0.clone());
    let is_busy = context.prediction != predict;
    let in_words = |Problem { file, message }| format!("{file}: {message}");
    let outcome = prediction.map(|it| it.1.clone()?.map_err(in_words));
    let predicted = outcome.as_ref().and_then(|it| it.as_ref().ok());
    let shown = predicted.unwrap_or(recorded);
    let entry = open_entry(shown, route);
    let what_if =
        html! { <WhatIf {base} {recorded} {edits} {steps} outcome={outcome.clone()} {route} /> };
    html! {
        <div class="inspector" aria-busy={is_busy.to_string()}>
            <section class="tree panel" aria-label="Hash tree">
                {key::heading(shown, predicted.is_some_and(|it| what_if::is_cache_off(it)))}
                <Chain {shown} open={entry.clone()} {route} />
                {key::keys(shown)}
                if let Some(outcome) = &outcome {
                    <div class="bar predicted">
                        {note(match outcome {
                            Ok(_) => "This is a what-if: the key that a rerun with your edits would have.",
                            Err(_) => "Your edits give no key, so this is the lookup as recorded.",
                        })}
                        {button("Reset", sends(Action::ResetEdits))}
                    </div>
                } else if is_one_of_many || route.lesson.is_some() {
                    <Findings of={Of::Recorded(recorded.clone())} {route} />
                }
            </section>
            <ContextProvider<QueryContext> {context}>
                {detail::view(shown, entry, route, what_if)}
            </ContextProvider<QueryContext>>
        </div>
    }
}

/// The entry that the route names, or else the one that explains most.
fn open_entry(shown: &Comparison, route: &Route) -> Option<String> {
    let exists = |name: &&String| shown.entries_named(name).next().is_some();
    let blamed = shown.findings.iter().flat_map(|finding| &finding.entry);
    let all = shown.a.entries.iter().map(|entry| &entry.name);
    let mut candidates = blamed.take(1).chain(&shown.differing).chain(all);
    let worst = candidates.find(exists);
    let part = worst.and_then(|name| Some(&differing_part(shown, name)?.name));
    route.entry.iter().find(exists).or(part).or(worst).cloned()
}
